// What each button of the toolbar opens. They use only what any script can.

import { button, make } from './dom.js';

/** @import { ScreeViewer } from './scree-viewer.js' */
/** @import { Measurement, Tool, Vector } from './types.js' */

/** @typedef {(viewer: ScreeViewer, refresh: () => void) => Node[]} Panel */

const MOST_ROWS = 200;

/** @type {[Tool, string, string][]} */
const TOOLS = [
  ['point', 'Point', 'Click a point for its coordinates.'],
  ['distance', 'Distance', 'Click two points.'],
  ['path', 'Path', 'Click along it, and once more on its last point.'],
  ['angle', 'Angle', 'Click three points. The second is the corner.'],
  ['area', 'Area', 'Click around it, and once more on its first point.'],
];

/** @param {Node[]} children */
const row = (...children) => make('div', { className: 'row' }, ...children);

/** @param {string} text */
const hint = (text) => make('p', { className: 'hint' }, text);

/** @type {Panel} */
export function measuring(viewer, refresh) {
  const choose = (/** @type {Tool} */ tool) => () => {
    viewer.tool = tool;
    refresh();
  };
  const clear = button('Clear', () => {
    viewer.clearMeasurements();
    refresh();
  });
  const results = viewer.measurements.map(({ name, text }) => make('p', {}, `${name}: ${text}`));
  return [
    row(...TOOLS.map(([tool, label]) => button(label, choose(tool), viewer.tool === tool))),
    hint(TOOLS.find(([tool]) => tool === viewer.tool)?.[2] ?? ''),
    ...results,
    ...(results.length > 0 ? [row(clear)] : []),
  ];
}

/** One plane along an axis. @type {Panel} */
export function section(viewer, refresh) {
  const { min, max } = viewer.bounds ?? { min: [0, 0, 0], max: [0, 0, 0] };
  const { sections } = viewer;
  const only = sections.length === 1 ? sections[0] : undefined;
  const axis = only?.normal.findIndex((value) => Math.abs(value) > 1 - 1e-9) ?? -1;
  const sign = Math.sign(only?.normal[axis] ?? 1);

  /** @param {number} along @param {number} side @param {number} at */
  const cut = (along, side, at) => {
    const normal = /** @type {Vector} */ ([0, 1, 2].map((own) => (own === along ? side : 0)));
    viewer.sections = [{ normal, distance: side * at }];
  };
  const range = (/** @type {number} */ along) => /** @type {const} */ ([min[along] ?? 0, max[along] ?? 0]);
  const choices = ['Side', 'Top', 'Front'].map((label, along) => {
    const choose = () => {
      cut(along, 1, (range(along)[0] + range(along)[1]) / 2);
      refresh();
    };
    return button(label, choose, along === axis);
  });
  const remove = () => {
    viewer.sections = [];
    refresh();
  };
  choices.unshift(button('None', remove, sections.length === 0));
  if (!only || axis < 0) return [row(...choices)];

  const [low, high] = range(axis);
  const slider = make('input', { type: 'range', min: '0', max: '1', step: '0.002', ariaLabel: 'Where it cuts' });
  const place = () => low + slider.valueAsNumber * (high - low);
  slider.value = String((sign * only.distance - low) / (high - low || 1));
  slider.oninput = () => cut(axis, sign, place());
  const flip = button('Flip', () => {
    cut(axis, -sign, place());
    refresh();
  });
  return [row(...choices, flip), slider];
}

/** @type {Panel} */
export function parts(viewer) {
  const search = make('input', { type: 'search', placeholder: 'Find a part', ariaLabel: 'Find a part' });
  const list = make('div', { className: 'list' });
  const fill = () => {
    const wanted = search.value.toLowerCase();
    const found = outline(viewer.parts).filter(({ part }) => part.name.toLowerCase().includes(wanted));
    const rows = found.slice(0, MOST_ROWS).map(({ part, number, depth }) => {
      const box = make('input', { type: 'checkbox', checked: part.visible, name: String(number) });
      box.onchange = () => {
        viewer.setPartVisible(number, box.checked);
        const now = viewer.parts;
        for (const other of list.querySelectorAll('input')) other.checked = now[Number(other.name)]?.visible ?? false;
      };
      const label = make('label', {}, box, part.name);
      label.style.paddingLeft = `${wanted ? 0 : Math.min(depth, 8) * 14}px`;
      return label;
    });
    const rest = found.length > MOST_ROWS ? [hint(`And ${found.length - MOST_ROWS} more. Search for them.`)] : [];
    list.replaceChildren(...rows, ...(found.length > 0 ? rest : [hint('No match')]));
  };
  search.oninput = fill;
  fill();
  return [search, list];
}

/**
 * The parts that have names, each after the one above it.
 * @param {import('./types.js').Part[]} all
 */
function outline(all) {
  const below = Map.groupBy(all.map((part, number) => ({ part, number })), ({ part }) => part.parent);
  const childrenOf = (/** @type {number | null} */ parent, /** @type {number} */ depth) =>
    (below.get(parent) ?? []).map((child) => ({ ...child, depth })).reverse();
  const rows = [];
  const pending = childrenOf(null, 0);
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (next.part.name) rows.push(next);
    for (const child of childrenOf(next.number, next.depth + (next.part.name ? 1 : 0))) pending.push(child);
  }
  return rows;
}

/** The list, and a timeline of the one that is chosen. @type {Panel} */
export function clips(viewer, refresh) {
  const all = viewer.clips;
  const chosen = all.find(({ name }) => name === viewer.animation) ?? all[Number(viewer.animation ?? NaN)];
  const choose = (/** @type {string | null} */ name) => () => {
    viewer.animation = name;
    viewer.paused = false;
    refresh();
  };
  const choices = all.slice(0, MOST_ROWS).map((clip) => button(clip.name, choose(clip.name), clip === chosen));
  const list = make('div', { className: 'list' }, button('None', choose(null), !chosen), ...choices);
  const toggle = () => {
    viewer.paused = !viewer.paused;
    refresh();
  };
  const pause = row(button('Pause', toggle, viewer.paused));
  if (!chosen?.duration) return [list, pause];

  const { duration } = chosen;
  const slider = make('input', { type: 'range', min: '0', max: String(duration), step: 'any', ariaLabel: 'Time' });
  const follow = () => {
    if (!slider.isConnected) viewer.removeEventListener('timeupdate', follow);
    slider.value = String(viewer.time === duration ? duration : viewer.time - duration * Math.floor(viewer.time / duration));
  };
  follow();
  viewer.addEventListener('timeupdate', follow);
  slider.oninput = () => (viewer.time = slider.valueAsNumber);
  return [list, pause, slider];
}

/** @type {Panel} */
export function bookmarks(viewer) {
  const rows = viewer.bookmarks.map(({ name, camera }) => button(name, () => (viewer.camera = camera)));
  return [make('div', { className: 'list' }, ...rows)];
}

/** A click on one brings it to the middle of the picture. @type {Panel} */
export function notes(viewer) {
  const centre = (/** @type {Measurement} */ { points: [point] }) => {
    const { camera } = viewer;
    if (!camera || !point) return;
    const eye = /** @type {Vector} */ (point.map((value, axis) => value + (camera.eye[axis] ?? 0) - (camera.target[axis] ?? 0)));
    viewer.camera = { ...camera, eye, target: point };
  };
  const rows = viewer.notes.map((own) => {
    const lines = [`${own.name}: ${own.text}`, ...(own.note && own.kind !== 'note' ? [own.note] : [])];
    return button(lines.join('\n'), () => centre(own));
  });
  return [make('div', { className: 'list' }, ...rows)];
}
