/**
 * Makes an element. Children that are strings become text, so nothing from a file is ever read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} text
 * @param {() => void} onclick
 * @param {boolean} [isPressed] Only for one that stays down.
 */
export function button(text, onclick, isPressed) {
  return make('button', { type: 'button', onclick, ariaPressed: isPressed === undefined ? null : String(isPressed) }, text);
}

/** @template {keyof SVGElementTagNameMap} Tag @param {Tag} tag @param {Record<string, string>} [attributes] */
export function makeShape(tag, attributes = {}) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** @param {string} name @param {string} outline A path within 20 by 20. @param {() => void} onclick */
export function iconButton(name, outline, onclick) {
  const icon = makeShape('svg', { viewBox: '0 0 20 20', width: '20', height: '20' });
  icon.append(makeShape('path', { d: outline, stroke: 'currentColor', 'stroke-width': '1.6' }));
  return make('button', { type: 'button', onclick, title: name, ariaLabel: name }, icon);
}
