// The toolbar, and the one panel that is open.

import { button, iconButton, make } from './dom.js';
import * as panels from './panels.js';

/** @import { ScreeViewer } from './scree-viewer.js' */

/** @type {[string, panels.Panel, (viewer: ScreeViewer) => boolean][]} Each with whether the content has a use for it. */
const PANELS = [
  ['Measure', panels.measuring, () => true],
  ['Section', panels.section, () => true],
  ['Parts', panels.parts, (viewer) => viewer.parts.filter((part) => part.name).length > 1],
  ['Clips', panels.clips, (viewer) => viewer.clips.length > 0],
  ['Views', panels.bookmarks, (viewer) => viewer.bookmarks.length > 0],
  ['Notes', panels.notes, (viewer) => viewer.notes.length > 0],
];

const FRAME = 'M3 7V3h4M13 3h4v4M17 13v4h-4M7 17H3v-4';
const HOUSE = 'M2 10l8-7l8 7M4.5 8v9h4v-5h3v5h4V8';

export class Controls {
  #panel = make('div', { className: 'panel', hidden: true });
  #toolbar = make('div', { className: 'toolbar' });
  #corner = make('div', { className: 'corner' });
  element = make('div', { className: 'controls', hidden: true }, this.#panel, this.#toolbar, this.#corner);
  /** @type {panels.Panel | null} */
  #open = null;
  /** @type {Map<panels.Panel, HTMLButtonElement>} */
  #buttons = new Map();
  #viewer;

  /** @param {ScreeViewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    for (const [label, panel] of PANELS) {
      this.#buttons.set(panel, button(label, () => this.#choose(this.#open === panel ? null : panel), false));
    }
    const fullScreen = iconButton('Full screen', FRAME, () => viewer.toggleFullscreen());
    fullScreen.hidden = !document.fullscreenEnabled;
    this.#corner.append(fullScreen, iconButton('First view', HOUSE, () => (viewer.camera = null)));
    this.#toolbar.append(...this.#buttons.values());
    viewer.addEventListener('measure', () => this.#fillPanel());
  }

  /** After the content has changed. */
  update() {
    for (const [, panel, isOfUse] of PANELS) {
      const own = this.#buttons.get(panel);
      if (own) own.hidden = !isOfUse(this.#viewer);
      if (own?.hidden && this.#open === panel) this.#choose(null);
    }
    this.#fillPanel();
  }

  close() {
    this.#choose(null);
  }

  /** @param {panels.Panel | null} panel */
  #choose(panel) {
    if (panel === panels.measuring || this.#open === panels.measuring) {
      this.#viewer.tool = panel === panels.measuring ? 'distance' : null;
    }
    this.#open = panel;
    this.#buttons.forEach((own, other) => (own.ariaPressed = String(other === panel)));
    this.#fillPanel();
  }

  #fillPanel() {
    // The keyboard stays on the button that takes the place of the one that had it.
    const focused = this.#panel.querySelector('button:focus')?.textContent;
    this.#panel.replaceChildren(...(this.#open?.(this.#viewer, () => this.#fillPanel()) ?? []));
    this.#panel.hidden = !this.#open;
    [...this.#panel.querySelectorAll('button')].find((own) => own.textContent === focused)?.focus();
  }
}
