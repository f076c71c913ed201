// Measurements and notes, over the picture.

import { make, makeShape } from './dom.js';

/**
 * At its places in the picture, in CSS pixels.
 * @typedef {object} Figure
 * @property {[[number, number], [number, number]][]} lines
 * @property {[number, number][]} dots
 * @property {[number, number] | null} anchor
 * @property {string} text
 */

export class Overlay {
  #drawing = makeShape('svg', { class: 'figures' });
  #labels = make('div', { className: 'labels' });
  // Each over a darker and wider one, so that it can be seen against anything.
  #lines = [this.#path('rgb(0 0 0 / 0.6)', 3.5), this.#path('#ffe13c', 1.5)];
  #dots = [this.#path('#000', 9), this.#path('#ffe13c', 7)];
  #shown = '';

  get elements() {
    return [this.#drawing, this.#labels];
  }

  /** @param {string} color @param {number} width */
  #path(color, width) {
    return this.#drawing.appendChild(makeShape('path', { stroke: color, 'stroke-width': String(width) }));
  }

  /** @param {string} json A list of figures. */
  show(json) {
    if (json === this.#shown) return;
    this.#shown = json;
    /** @type {Figure[]} */
    const figures = JSON.parse(json);
    const lines = figures.flatMap((figure) => figure.lines).map(([from, to]) => `M${from}L${to}`);
    const dots = figures.flatMap((figure) => figure.dots).map((dot) => `M${dot}h0`);
    for (const path of this.#lines) path.setAttribute('d', lines.join(''));
    for (const path of this.#dots) path.setAttribute('d', dots.join(''));
    const labels = figures.flatMap(({ anchor, text }) => {
      if (!anchor || !text) return [];
      const label = make('div', { className: 'label' }, text);
      label.style.translate = `calc(${anchor[0]}px - 50%) calc(${anchor[1] - 10}px - 100%)`;
      return [label];
    });
    this.#labels.replaceChildren(...labels);
  }
}
