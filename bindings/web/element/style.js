export const STYLE = `
:host {
  display: block; position: relative; width: 100%; aspect-ratio: 16 / 10; overflow: hidden; contain: content;
  background: #1b1e24; color: #fff; color-scheme: dark; font: 14px/1.35 system-ui, sans-serif;
}
:host([hidden]), [hidden] { display: none !important; }
canvas, .poster, .figures, .labels { position: absolute; inset: 0; width: 100%; height: 100%; }
canvas { touch-action: none; outline: none; cursor: grab; -webkit-tap-highlight-color: transparent; }
canvas:active { cursor: grabbing; }
canvas.measuring { cursor: crosshair; }
.poster { object-fit: contain; background: #1b1e24; }
.figures, .labels, .status, .controls { pointer-events: none; }
path { fill: none; stroke-linecap: round; }

.label, .status > *, .panel, .toolbar, .corner { background: rgb(16 18 22 / 0.85); border-radius: 6px; }
.label {
  position: absolute; left: 0; top: 0; width: max-content; max-width: min(260px, 80%); max-height: 7em; padding: 2px 6px;
  overflow: hidden; overflow-wrap: anywhere; white-space: pre-line; font-size: 13px;
}
.status { position: absolute; inset: 8px 56px auto; display: grid; gap: 6px; justify-items: center; }
.status > * { margin: 0; padding: 6px 12px; max-width: 44em; overflow-wrap: anywhere; }
.status > .error { background: rgb(120 24 24 / 0.92); pointer-events: auto; }
.status button { margin-left: 8px; background: rgb(255 255 255 / 0.16); }
.progress {
  position: absolute; top: 0; left: 0; width: 25%; height: 3px; background: #ffe13c; pointer-events: none;
  animation: slide 1.6s linear infinite;
}
@keyframes slide { from { translate: -100%; } to { translate: 400%; } }
@media (prefers-reduced-motion) { .progress { width: 100%; animation: none; } }

.controls {
  position: absolute; inset: 8px 8px max(8px, env(safe-area-inset-bottom));
  display: flex; flex-direction: column; justify-content: end; align-items: start; gap: 6px;
}
.panel, .toolbar, .corner { pointer-events: auto; box-sizing: border-box; max-width: 100%; }
.toolbar, .row { display: flex; flex-wrap: wrap; align-items: center; gap: 2px; }
.toolbar, .corner { padding: 2px; }
.corner { position: absolute; top: 0; right: 0; display: grid; }
.corner svg { display: block; }
.panel { display: grid; gap: 4px; width: 360px; max-height: 55%; padding: 8px; overflow: auto; overflow-wrap: anywhere; }
.panel p { margin: 0; white-space: pre-line; }
.panel .hint { color: #b4bac4; }
.panel .list { display: grid; }
.panel .list button { text-align: start; white-space: pre-line; }
.panel label { display: flex; align-items: center; gap: 6px; min-height: 26px; }
.panel input[type=range], .panel input[type=search] { width: 100%; box-sizing: border-box; margin: 0; font: inherit; }
input { accent-color: #ffe13c; }
button { padding: 6px 7px; border: 0; border-radius: 4px; background: none; color: inherit; font: inherit; cursor: pointer; }
button:hover { background: rgb(255 255 255 / 0.14); }
button[aria-pressed=true] { background: #ffe13c; color: #000; }
@media (pointer: coarse) { button, .panel label, .panel input[type=range] { min-height: 40px; } }
`;
