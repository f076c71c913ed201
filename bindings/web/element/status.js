// Progress, errors and passing notices, at the top of the picture.

import { button, make } from './dom.js';

const NOTICE_MS = 8000;

export class Status {
  #bar = make('div', { className: 'progress', role: 'progressbar', ariaLabel: 'Loading', hidden: true });
  #message = make('p', { hidden: true });
  #text = make('span');
  #notice = make('p', { hidden: true });
  #box = make('div', { className: 'status', role: 'status' }, this.#message, this.#notice);
  #retry;
  #noticeTimer = 0;

  /** @param {() => void} retry */
  constructor(retry) {
    this.#retry = button('Try again', retry);
    this.#message.append(this.#text, this.#retry);
  }

  get elements() {
    return [this.#bar, this.#box];
  }

  /**
   * @param {import('./types.js').State} state
   * @param {string | null} message
   * @param {{ receivedBytes: number, isBusy: boolean, canRetry: boolean }} details
   */
  show(state, message, { receivedBytes, isBusy, canRetry }) {
    const megabytes = receivedBytes > 0 ? ` ${(receivedBytes / 1e6).toFixed(1)} MB` : '';
    const text = message ?? (state === 'loading' && isBusy ? `Loading…${megabytes}` : '');
    if (this.#text.textContent !== text) this.#text.textContent = text;
    this.#message.hidden = !text;
    this.#message.className = state === 'error' ? 'error' : '';
    this.#retry.hidden = !(state === 'error' && canRetry);
    this.#bar.hidden = !isBusy;
  }

  /** @param {string} text It goes by itself, and at once if it is empty. */
  tell(text) {
    this.#notice.textContent = text;
    this.#notice.hidden = !text;
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => (this.#notice.hidden = true), NOTICE_MS);
  }
}
