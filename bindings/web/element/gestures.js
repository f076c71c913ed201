// From the mouse, fingers and keys to steering. What a turn or a zoom does to the camera is the engine's to say.

/** A pointer that moves no further, in CSS pixels, has clicked. */
const CLICK_SLOP = 6;
const KEY_STEP = 24;
const KEY_ZOOM = 0.8;
/** A wheel that moves no further goes on zooming toward the same point. */
const WHEEL_SLOP = 4;
const WHEEL_PIXELS = [1, 32, 400];

/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @typedef {{ x: number, y: number }} Place In CSS pixels from the canvas's corner. */

/**
 * @typedef {object} Steering
 * @property {(x: number, y: number) => void} turn
 * @property {(x: number, y: number) => void} pan
 * @property {(factor: number) => void} zoom
 * @property {(place: Place, isForZoom: boolean) => void} focus
 * @property {(place: Place) => void} click
 * @property {() => void} release
 * @property {Record<string, (() => void) | undefined>} keys What further keys do.
 */

/** @param {Place} from @param {Place} to */
const distance = (from, to) => Math.hypot(to.x - from.x, to.y - from.y);

/** @param {Place} one @param {Place} other */
const between = (one, other) => ({ x: (one.x + other.x) / 2, y: (one.y + other.y) / 2 });

export class Gestures {
  /** @type {Map<number, Place>} */
  #pointers = new Map();
  #isClick = false;
  #pans = false;
  /** @type {Place | null} */
  #zoomedAt = null;
  #canvas;
  #steering;

  /** @param {HTMLCanvasElement} canvas @param {Steering} steering */
  constructor(canvas, steering) {
    this.#canvas = canvas;
    this.#steering = steering;
    canvas.addEventListener('pointerdown', (event) => this.#press(event));
    canvas.addEventListener('pointermove', (event) => this.#move(event));
    canvas.addEventListener('pointerup', (event) => this.#release(event));
    canvas.addEventListener('pointercancel', (event) => this.#release(event));
    canvas.addEventListener('wheel', (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener('keydown', (event) => this.#key(event));
    canvas.addEventListener('contextmenu', (event) => event.preventDefault());
  }

  get isDragging() {
    return this.#pointers.size > 0 && !this.#isClick;
  }

  /** @param {MouseEvent} event @returns {Place} */
  #placeOf(event) {
    const box = this.#canvas.getBoundingClientRect();
    // The page may have scaled it.
    const scale = this.#canvas.clientWidth / box.width;
    return { x: (event.clientX - box.left) * scale, y: (event.clientY - box.top) * scale };
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const place = this.#placeOf(event);
    const [other] = this.#pointers.values();
    this.#canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, place);
    this.#isClick = !other && event.button === 0;
    this.#pans = event.button !== 0 || event.shiftKey || event.ctrlKey || event.metaKey;
    this.#zoomedAt = null;
    this.#steering.focus(other ? between(place, other) : place, Boolean(other));
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const before = this.#pointers.get(event.pointerId);
    const place = this.#placeOf(event);
    if (!before || (this.#isClick && distance(before, place) <= CLICK_SLOP)) return;
    this.#isClick = false;
    this.#pointers.set(event.pointerId, place);
    const other = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
    const [x, y] = [place.x - before.x, place.y - before.y];
    if (other) {
      this.#steering.pan(x / 2, y / 2);
      this.#steering.zoom(Math.max(distance(before, other), 1) / Math.max(distance(place, other), 1));
    } else if (this.#pans) {
      this.#steering.pan(x, y);
    } else {
      this.#steering.turn(x, y);
    }
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const place = this.#pointers.get(event.pointerId);
    this.#pointers.delete(event.pointerId);
    if (place && this.#isClick && event.type === 'pointerup') this.#steering.click(place);
    this.#steering.release();
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const place = this.#placeOf(event);
    if (!this.#zoomedAt || distance(this.#zoomedAt, place) > WHEEL_SLOP) {
      this.#zoomedAt = place;
      this.#steering.focus(place, true);
    }
    // A pinch on a touchpad comes as a wheel with Ctrl, in far smaller steps.
    const pixels = event.deltaY * (WHEEL_PIXELS[event.deltaMode] ?? 1) * (event.ctrlKey ? 5 : 1);
    this.#steering.zoom(Math.exp(0.002 * Math.min(Math.max(pixels, -400), 400)));
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    const action = this.#steering.keys[event.key];
    if (arrow) {
      this.#steering[event.shiftKey ? 'pan' : 'turn'](arrow[0] * KEY_STEP, arrow[1] * KEY_STEP);
    } else if (['+', '=', '-'].includes(event.key)) {
      if (!event.repeat) this.#steering.focus({ x: this.#canvas.clientWidth / 2, y: this.#canvas.clientHeight / 2 }, true);
      this.#steering.zoom(event.key === '-' ? 1 / KEY_ZOOM : KEY_ZOOM);
    } else if (action) {
      action();
    } else {
      return;
    }
    this.#zoomedAt = null;
    event.preventDefault();
  }
}
