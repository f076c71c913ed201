// <scree-viewer src="scan.scree">: the element, and all that a script can do with it.

import { Controls } from './controls.js';
import { make } from './dom.js';
import loadEngine, { start as startEngine, Viewer } from './engine.js';
import { Gestures } from './gestures.js';
import { readLink, writeLink } from './link.js';
import { Overlay } from './overlay.js';
import { Status } from './status.js';
import { STYLE } from './style.js';

/** @typedef {import('./types.js').Bookmark} Bookmark */
/** @typedef {import('./types.js').Bounds} Bounds */
/** @typedef {import('./types.js').Camera} Camera */
/** @typedef {import('./types.js').Clip} Clip */
/** @typedef {import('./types.js').Measurement} Measurement */
/** @typedef {import('./types.js').Part} Part */
/** @typedef {import('./types.js').Picked} Picked */
/** @typedef {import('./types.js').Section} Section */
/** @typedef {import('./types.js').State} State */
/** @typedef {import('./types.js').Statistics} Statistics */
/** @typedef {import('./types.js').Tool} Tool */

/**
 * What the engine says of a frame.
 * @typedef {object} Report
 * @property {State} state
 * @property {boolean} hasPicture
 * @property {string | null} message
 * @property {string[]} notices
 * @property {number | null} againMs
 * @property {number} edition
 * @property {number} receivedBytes
 */

/** @typedef {{ animation: string | null, time: number, speed: number, paused: boolean }} Playback */

const POOL_MB = 256;
/** A phone's three would take over twice the memory and time, and hardly show. */
const MOST_PIXEL_RATIO = 2;
/** Browsers limit how often the address may change. */
const LINK_DELAY_MS = 400;

/** For all elements of the page. @type {Promise<unknown> | undefined} */
let engineLoad;

/** Its event `stop` says that the engine has trapped, and cannot be called again. */
const engineNews = new EventTarget();

/** @param {string} cause */
const reportStop = (cause) => engineNews.dispatchEvent(new CustomEvent('stop', { detail: cause }));

/** @returns {string | null} */
function whyNoWebGpu() {
  if ('gpu' in navigator) return null;
  return isSecureContext
    ? 'This is only a picture, since this browser has no WebGPU. Recent versions of Chrome, Edge, Firefox and Safari have it.'
    : 'This is only a picture, since WebGPU needs a page that comes over HTTPS or from localhost.';
}

/** @param {unknown} error */
const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Its events are `statechange`, `camerachange`, `timeupdate`, and `pick` and `measure`, whose `detail` is a `Picked` and a `Measurement`.
 */
export class ScreeViewer extends HTMLElement {
  static observedAttributes = ['src', 'poster', 'aa', 'no-controls', 'animation', 'paused'];

  #canvas = make('canvas', { tabIndex: 0, role: 'img', ariaLabel: 'A 3D model. Arrows turn it, with Shift they move it, and + and - zoom.' });
  #poster = make('img', { className: 'poster', alt: '', hidden: true });
  #overlay = new Overlay();
  #status = new Status(() => this.reload());
  #controls = new Controls(this);
  #gestures = new Gestures(this.#canvas, {
    turn: (x, y) => this.#steer((engine) => engine.turn(x, y)),
    pan: (x, y) => this.#steer((engine) => engine.pan(x, y)),
    zoom: (factor) => this.#steer((engine) => engine.zoom(factor)),
    focus: ({ x, y }, isForZoom) => this.#engine?.focus(x, y, isForZoom),
    click: ({ x, y }) => this.#click(x, y),
    release: () => this.#wake(),
    keys: {
      Home: () => (this.camera = null),
      f: () => this.toggleFullscreen(),
      Enter: () => this.#announce(this.#engine?.finishMeasurement()),
      Escape: () => this.#controls.close(),
    },
  });
  #resizes = new ResizeObserver(() => this.#wake());

  /** @type {Viewer | null} */
  #engine = null;
  /** Ends with its stay in the page. @type {AbortController | null} */
  #stay = null;
  /** What scripts have asked for before there was an engine. @type {((engine: Viewer) => void)[]} */
  #waiting = [];
  /** @type {State} */
  #state = 'loading';
  /** @type {string | null} */
  #message = null;
  /** @type {Tool | null} */
  #tool = null;
  #hasPicture = false;
  #hasOwnCamera = false;
  #hasOwnSections = false;
  #isSliding = false;
  #edition = -1;
  #cameraText = 'null';
  #announcedTime = 0;
  #isAwake = false;
  #frameTimer = 0;
  #linkTimer = 0;
  /** Clicks are worked off in order. @type {Promise<unknown>} */
  #clicks = Promise.resolve();

  constructor() {
    super();
    const root = this.attachShadow({ mode: 'open' });
    // A page's security policy may forbid the element, and an old browser, which is to get the poster, lacks the sheet.
    if (root.adoptedStyleSheets) {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(STYLE);
      root.adoptedStyleSheets = [sheet];
    } else {
      root.append(make('style', {}, STYLE));
    }
    root.append(this.#canvas, this.#poster, ...this.#overlay.elements, this.#controls.element, ...this.#status.elements);
    this.#poster.onerror = () => (this.#poster.hidden = true);
    this.#controls.element.onpointerdown = ({ target }) => this.#setSliding(target instanceof HTMLInputElement && target.type === 'range');
  }

  /** The address of a `.scree` file, or of a published scene's `site.json`. */
  get src() {
    return this.getAttribute('src') ?? '';
  }

  set src(address) {
    this.setAttribute('src', address);
  }

  /** As in the attribute `data-state`. With `error` it may still show what it could read. */
  get state() {
    return this.#state;
  }

  /** Why it has failed, or why detail does not come. */
  get message() {
    return this.#message;
  }

  /**
   * Waits until the picture has all its detail. It is rejected with an error's message.
   * @returns {Promise<void>}
   */
  whenSettled() {
    return new Promise((resolve, reject) => {
      const check = () => {
        if (this.#state === 'settled') resolve();
        else if (this.#state === 'error') reject(new Error(this.#message ?? ''));
        else this.addEventListener('statechange', check, { once: true });
      };
      // After the frame that takes in what a script has just changed.
      requestAnimationFrame(check);
    });
  }

  /** Null until the model is open. Setting null goes back to the first. @returns {Camera | null} */
  get camera() {
    return JSON.parse(this.#engine?.camera() ?? 'null');
  }

  set camera(camera) {
    this.#change((engine) => engine.setCamera(JSON.stringify(camera)));
    this.#hasOwnCamera = camera !== null;
  }

  /** At most 12. Setting null brings back the scene's own. @returns {Section[]} */
  get sections() {
    return JSON.parse(this.#engine?.sections() ?? '[]');
  }

  /** @param {Section[] | null} sections */
  set sections(sections) {
    this.#change((engine) => engine.setSections(JSON.stringify(sections)));
    this.#hasOwnSections = sections !== null;
    this.#updateLinkSoon();
  }

  /** @returns {{ bounds: Bounds, bookmarks: Bookmark[], notes: Measurement[] } | null} */
  get #summary() {
    return JSON.parse(this.#engine?.summary() ?? 'null');
  }

  get bounds() {
    return this.#summary?.bounds ?? null;
  }

  /** The scene's. To go to one, set `camera` to its own. */
  get bookmarks() {
    return this.#summary?.bookmarks ?? [];
  }

  /** The notes and measurements that the scene came with. */
  get notes() {
    return this.#summary?.notes ?? [];
  }

  /** Those of its models. @returns {Clip[]} */
  get clips() {
    /** @type {[string, number][]} */
    const rows = JSON.parse(this.#engine?.clips() ?? '[]');
    return rows.map(([name, duration]) => ({ name, duration }));
  }

  /** The name or number of the clip that loops in every model that has it. With null, a scene plays its own. */
  get animation() {
    return this.getAttribute('animation');
  }

  set animation(name) {
    if (name === null) this.removeAttribute('animation');
    else this.setAttribute('animation', name);
  }

  get paused() {
    return this.hasAttribute('paused');
  }

  set paused(paused) {
    this.toggleAttribute('paused', paused);
  }

  /** The seconds that have been played since the clip was chosen. Set it to seek. */
  get time() {
    return this.#playback?.time ?? 0;
  }

  set time(time) {
    this.#changePlayback({ time });
  }

  /** A negative one plays backward. */
  get speed() {
    return this.#playback?.speed ?? 1;
  }

  set speed(speed) {
    this.#changePlayback({ speed });
  }

  /** @returns {Playback | null} */
  get #playback() {
    return JSON.parse(this.#engine?.playback() ?? 'null');
  }

  /** @param {Partial<Playback>} change */
  #changePlayback(change) {
    this.#change((engine) => engine.setPlayback(JSON.stringify({ ...JSON.parse(engine.playback()), ...change })));
  }

  /** A scene's nodes, and the parts of its models. Each is known by its place in this list. @returns {Part[]} */
  get parts() {
    /** @type {[string, number | null, boolean][]} */
    const rows = JSON.parse(this.#engine?.parts() ?? '[]');
    return rows.map(([name, parent, visible]) => ({ name, parent, visible }));
  }

  /**
   * Shows or hides a part, with all below it.
   * @param {number} part
   * @param {boolean} visible
   */
  setPartVisible(part, visible) {
    this.#change((engine) => engine.setPartVisible(part, visible));
  }

  /**
   * What shows at a place, in CSS pixels from the element's top left corner. Null for the background.
   * @param {number} x
   * @param {number} y
   * @returns {Promise<Picked | null>}
   */
  async pick(x, y) {
    return JSON.parse((await this.#engine?.pick(x, y)) ?? 'null');
  }

  /** What clicks measure. With null they pick. */
  get tool() {
    return this.#tool;
  }

  set tool(tool) {
    this.#change((engine) => engine.setTool(tool));
    this.#tool = tool;
    this.#canvas.classList.toggle('measuring', tool !== null);
  }

  /** Those that the visitor has made. @returns {Measurement[]} */
  get measurements() {
    return JSON.parse(this.#engine?.measurements() ?? '[]');
  }

  clearMeasurements() {
    this.#change((engine) => engine.clearMeasurements());
  }

  /** @returns {Statistics | null} */
  get statistics() {
    return JSON.parse(this.#engine?.statistics() ?? 'null');
  }

  /** Browsers allow it only in answer to a click or a key. */
  toggleFullscreen() {
    const change = this.matches(':fullscreen') ? document.exitFullscreen() : this.requestFullscreen?.();
    change?.catch(() => this.#status.tell('This page is not allowed to fill the screen.'));
  }

  /** Starts anew, with another device. */
  reload() {
    this.#stop();
    if (this.isConnected) void this.#start();
  }

  connectedCallback() {
    if (!this.#stay) void this.#start();
  }

  disconnectedCallback() {
    // One that is only moved is connected again by then.
    queueMicrotask(() => this.isConnected || this.#stop());
  }

  /** @param {string} name @param {string | null} before @param {string | null} value */
  attributeChangedCallback(name, before, value) {
    if (name === 'src' && value !== before) {
      this.#waiting = [];
      this.#hasOwnCamera = this.#hasOwnSections = false;
      if (this.#engine) this.#open(this.#engine);
    }
    if (name === 'poster' && value) this.#poster.src = value;
    if (name === 'aa') this.#engine?.setAntiAliasing(value ?? '');
    if (name === 'animation' && value !== before) this.#changePlayback({ animation: value, time: 0 });
    if (name === 'paused') this.#changePlayback({ paused: value !== null });
    this.#showPicture(this.#hasPicture);
    this.#wake();
  }

  async #start() {
    const { signal } = (this.#stay = new AbortController());
    const reason = whyNoWebGpu();
    if (reason) return this.#show('error', reason, { canRetry: false });
    this.#show('loading', null);
    try {
      await (engineLoad ??= loadEngine().then(() => startEngine(reportStop)));
    } catch (error) {
      engineLoad = undefined;
      return this.#show('error', `The viewer cannot be loaded: ${messageOf(error)}`);
    }
    if (signal.aborted) return;

    const megabytes = (/** @type {string} */ name) => Math.max(Number(this.getAttribute(name)) || POOL_MB, 1);
    const engine = new Viewer(this.#canvas, () => this.#wake(), megabytes('pool-mb'), megabytes('texture-pool-mb'));
    this.#engine = engine;
    engine.setAntiAliasing(this.getAttribute('aa') ?? '');
    this.#open(engine);
    this.#followLink();
    for (const change of this.#waiting.splice(0)) this.#try(() => change(engine));
    this.#resizes.observe(this);
    // Another screen, or the browser's zoom, changes the pixels and not the size.
    addEventListener('resize', () => this.#wake(), { signal });
    addEventListener('hashchange', () => this.#followLink(), { signal });
    for (const type of ['pointerup', 'pointercancel']) addEventListener(type, () => this.#setSliding(false), { signal });
    const stop = (/** @type {Event} */ event) => {
      this.#engine = null;
      this.#show('error', `The viewer has stopped. Load the page again. ${/** @type {CustomEvent} */ (event).detail}`, { canRetry: false });
    };
    engineNews.addEventListener('stop', stop, { signal, once: true });
    if (this.hasAttribute('takes-focus')) this.#canvas.focus({ preventScroll: true });
  }

  #stop() {
    this.#stay?.abort();
    this.#resizes.disconnect();
    this.#engine?.free();
    this.#stay = this.#engine = null;
    this.#edition = -1;
    this.#showPicture(false);
  }

  /** @param {Viewer} engine */
  #open(engine) {
    this.#status.tell('');
    this.#show('loading', null);
    // A link resolves an address, and leaves one that is none for the engine to refuse.
    engine.open(this.src && make('a', { href: this.src }).href);
    engine.setTool(this.#tool);
    this.#changePlayback({ animation: this.animation, paused: this.paused });
  }

  /** @param {(engine: Viewer) => void} change */
  #change(change) {
    if (this.#engine) change(this.#engine);
    else this.#waiting.push(change);
    this.#wake();
  }

  /** @param {(engine: Viewer) => void} change */
  #steer(change) {
    if (!this.#engine) return;
    change(this.#engine);
    this.#hasOwnCamera = true;
  }

  /** For what has no caller to throw to. @param {() => void} work */
  #try(work) {
    try {
      work();
    } catch (error) {
      this.#status.tell(messageOf(error));
    }
  }

  /** @param {boolean} isSliding */
  #setSliding(isSliding) {
    if (this.#isSliding) this.#wake();
    this.#isSliding = isSliding;
  }

  #wake() {
    if (!this.#engine || this.#isAwake) return;
    this.#isAwake = true;
    requestAnimationFrame(() => this.#frame());
  }

  #frame() {
    this.#isAwake = false;
    clearTimeout(this.#frameTimer);
    try {
      if (this.#engine) this.#draw(this.#engine);
    } catch (error) {
      reportStop(messageOf(error));
    }
  }

  /** @param {Viewer} engine */
  #draw(engine) {
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const ratio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
    engine.resize(width, height);
    const isDragging = this.#gestures.isDragging || this.#isSliding;
    /** @type {Report} */
    const report = JSON.parse(engine.frame(Math.round(width * ratio), Math.round(height * ratio), isDragging));
    if (report.againMs === 0) this.#wake();
    else if (report.againMs) this.#frameTimer = setTimeout(() => this.#wake(), report.againMs);

    if (report.notices.length > 0) this.#status.tell(report.notices.join('\n'));
    if (report.edition !== this.#edition) this.#controls.update();
    this.#edition = report.edition;
    this.#showPicture(report.hasPicture);
    this.#overlay.show(report.hasPicture ? engine.overlays() : '[]');
    const cameraText = engine.camera();
    if (cameraText !== this.#cameraText) {
      this.#cameraText = cameraText;
      this.#updateLinkSoon();
      this.dispatchEvent(new Event('camerachange'));
    }
    if (this.time !== this.#announcedTime) {
      this.#announcedTime = this.time;
      this.dispatchEvent(new Event('timeupdate'));
    }
    this.#show(report.state, report.message, report);
  }

  /** @param {boolean} hasPicture */
  #showPicture(hasPicture) {
    this.#hasPicture = hasPicture;
    this.#poster.hidden = hasPicture || !this.getAttribute('poster') || (this.#poster.complete && !this.#poster.naturalWidth);
    this.#canvas.style.opacity = hasPicture ? '' : '0';
    this.#controls.element.hidden = !hasPicture || this.hasAttribute('no-controls');
  }

  /** @param {State} state @param {string | null} message @param {{ receivedBytes?: number, canRetry?: boolean }} [details] */
  #show(state, message, { receivedBytes = 0, canRetry = true } = {}) {
    const isNews = state !== this.dataset.state || message !== this.#message;
    this.#state = state;
    this.#message = message;
    const isBusy = Boolean(this.src) && (state === 'loading' || state === 'streaming');
    this.#status.show(state, message, { receivedBytes, isBusy, canRetry });
    if (isNews) {
      this.dataset.state = state;
      this.dispatchEvent(new Event('statechange'));
    }
  }

  /** @param {number} x @param {number} y */
  #click(x, y) {
    const pick = async () => {
      const found = await this.pick(x, y);
      if (!this.hasAttribute('no-controls')) this.#status.tell(found ? [...found.names.slice(0, 1), found.text].join(': ') : '');
      this.dispatchEvent(new CustomEvent('pick', { detail: found }));
    };
    const measure = async () => this.#announce(await this.#engine?.addPoint(x, y));
    this.#clicks = this.#clicks.then(this.#tool ? measure : pick).catch((error) => this.#status.tell(messageOf(error)));
  }

  /** @param {string | undefined} json A measurement that has been completed, or null. */
  #announce(json) {
    const detail = JSON.parse(json ?? 'null');
    if (detail) this.dispatchEvent(new CustomEvent('measure', { detail }));
    this.#wake();
  }

  #followLink() {
    if (!this.hasAttribute('link')) return;
    const { camera, sections } = readLink(location.hash);
    // It may name a heading of the page.
    if (!camera && !sections) return;
    this.#try(() => (this.camera = camera));
    this.#try(() => (this.sections = sections));
  }

  #updateLinkSoon() {
    if (!this.hasAttribute('link')) return;
    clearTimeout(this.#linkTimer);
    this.#linkTimer = setTimeout(() => {
      if (!this.#engine) return;
      const address = new URL(location.href);
      address.hash = writeLink(location.hash, this.#hasOwnCamera ? this.camera : null, this.#hasOwnSections ? this.sections : null);
      if (address.href !== location.href) history.replaceState(history.state, '', address);
    }, LINK_DELAY_MS);
  }
}

if (!customElements.get('scree-viewer')) customElements.define('scree-viewer', ScreeViewer);
