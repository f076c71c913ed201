// The view as the fragment of an address: #eye=X,Y,Z&target=X,Y,Z&fov=60&section=NX,NY,NZ,D. The names are those of the flags.

/** @import { Camera, Section, Vector } from './types.js' */

const KEYS = ['eye', 'target', 'fov', 'height', 'section'];

/** @param {string | null} text @param {number} count @returns {number[] | null} */
function numbers(text, count) {
  const values = text?.split(',').map(parseFloat);
  return values?.length === count && values.every(Number.isFinite) ? values : null;
}

/**
 * What is missing or garbled is null.
 * @param {string} fragment
 * @returns {{ camera: Camera | null, sections: Section[] | null }}
 */
export function readLink(fragment) {
  const fields = new URLSearchParams(fragment.slice(1));
  const [eye, target] = ['eye', 'target'].map((key) => /** @type {Vector | null} */ (numbers(fields.get(key), 3)));
  const [fov, height] = ['fov', 'height'].map((key) => numbers(fields.get(key), 1)?.[0]);
  const sections = fields.getAll('section').flatMap((text) => {
    const [x = 0, y = 0, z = 0, distance] = numbers(text, 4) ?? [];
    return distance === undefined ? [] : [{ normal: /** @type {Vector} */ ([x, y, z]), distance }];
  });
  return { camera: eye && target ? { eye, target, fov, height } : null, sections: fields.has('section') ? sections : null };
}

/**
 * Keeps what else the fragment holds. With null, the scene's own sections apply.
 * @param {string} fragment
 * @param {Camera | null} camera
 * @param {Section[] | null} sections
 */
export function writeLink(fragment, camera, sections) {
  const fields = fragment.slice(1).split('&').filter((field) => field && !KEYS.includes(field.split('=')[0] ?? ''));
  if (camera) {
    const { eye, target, fov, height } = camera;
    // To a hundredth of a pixel, however far from the origin.
    const size = height ?? Math.hypot(...eye.map((value, axis) => value - (target[axis] ?? 0)));
    const decimals = Math.min(Math.max(Math.ceil(5 - Math.log10(size)), 0), 20);
    const short = (/** @type {number[]} */ values) => values.map((value) => Number(value.toFixed(decimals))).join(',');
    fields.push(`eye=${short(eye)}`, `target=${short(target)}`, height ? `height=${short([height])}` : `fov=${fov}`);
  }
  if (sections?.length === 0) fields.push('section=');
  fields.push(...(sections ?? []).map(({ normal, distance }) => `section=${normal},${distance}`));
  return fields.join('&');
}
