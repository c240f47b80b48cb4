/** Draggable points on a plot, moved by mouse, touch or arrow keys. Each is a <button>. */

import { clamp, round } from "explorers/shared/numbers.js";

/** @import {Pair} from "explorers/shared/numbers.js" */
/** @import {Plot} from "explorers/shared/plot.js" */

/** @typedef {{position: Pair, label: string, className: string}} Handle */

/**
 * @typedef {object} HandleOptions
 * @property {Pair} keyStep the displacement for one arrow key press, in data coordinates
 * @property {(index: number, position: Pair) => void} onMove
 * @property {(index: number) => void} [onSelect] called when a handle is pressed or moved
 * @property {(index: number) => void} [onRemove] called for Delete or Backspace on a handle
 * @property {(position: Pair) => void} [onAdd] called for a click outside every handle
 */

/** @type {Record<string, Pair>} */
const KEY_DIRECTIONS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowDown: [0, -1],
  ArrowUp: [0, 1],
};
const SHIFT_MULTIPLIER = 5;

export class Handles {
  /** @type {HTMLButtonElement[]} */ #buttons = [];
  /** @type {Handle[]} */ #handles = [];
  /** @type {{index: number, pointerId: number, offset: Pair} | null} */ #drag = null;
  #isBackgroundPress = false;
  #overlay;
  #options;
  #getPlot;

  /**
   * @param {HTMLElement} overlay an empty element that covers the plot's SVG
   * @param {() => Plot} getPlot returns the most recently drawn plot
   * @param {HandleOptions} options
   */
  constructor(overlay, getPlot, options) {
    this.#overlay = overlay;
    this.#getPlot = getPlot;
    this.#options = options;
    overlay.addEventListener("pointerdown", (event) => this.#handlePointerDown(event));
    overlay.addEventListener("pointermove", (event) => this.#handlePointerMove(event));
    overlay.addEventListener("lostpointercapture", () => (this.#drag = null));
    overlay.addEventListener("click", (event) => this.#handleClick(event));
  }

  /**
   * Buttons are reused, so that focus and pointer capture survive a redraw.
   * @param {Handle[]} handles
   */
  setHandles(handles) {
    this.#handles = handles;
    for (const unusedButton of this.#buttons.splice(handles.length)) unusedButton.remove();
    handles.forEach(({ label, className }, index) => {
      const button = (this.#buttons[index] ??= this.#createButton(index));
      const [x, y] = this.#getPixelPosition(index);
      button.className = `handle ${className}`;
      button.setAttribute("aria-label", label);
      Object.assign(button.style, { left: `${x}px`, top: `${y}px` });
    });
  }

  /** @param {number} index */
  focusHandle(index) {
    this.#buttons[index].focus({ preventScroll: true });
  }

  /** @param {number} index */
  #createButton(index) {
    const button = this.#overlay.appendChild(document.createElement("button"));
    button.type = "button";
    // Select on keyboard activation (`detail` is 0), not on focus, which Tab would trigger.
    button.addEventListener("click", (event) => event.detail || this.#options.onSelect?.(index));
    button.addEventListener("keydown", (event) => this.#handleKeyDown(event, index));
    return button;
  }

  /**
   * The position is clamped to the axes, so that an out-of-range handle can still be dragged.
   * @param {number} index
   */
  #getPixelPosition(index) {
    const plot = this.#getPlot();
    const [x, y] = this.#handles[index].position;
    return plot.toPixels([clamp(x, plot.xRange), clamp(y, plot.yRange)]);
  }

  /**
   * @param {MouseEvent} event
   * @param {Pair} [offset] in pixels
   * @returns {Pair} data coordinates, rounded to the two decimals that are displayed
   */
  #getPointerPosition(event, offset = [0, 0]) {
    const { left, top } = this.#overlay.getBoundingClientRect();
    const [x, y] = this.#getPlot().fromPixels([
      event.clientX - left + offset[0],
      event.clientY - top + offset[1],
    ]);
    return [round(x, 2), round(y, 2)];
  }

  /** @param {PointerEvent} event */
  #handlePointerDown(event) {
    this.#isBackgroundPress = event.target === this.#overlay;
    if (this.#isBackgroundPress || event.button !== 0 || this.#drag) return;
    // Touch targets overlap, so choose the nearest handle and not the topmost.
    const { left, top } = this.#overlay.getBoundingClientRect();
    const offsets = this.#handles.map((_, index) => {
      const [x, y] = this.#getPixelPosition(index);
      return /** @type {Pair} */ ([left + x - event.clientX, top + y - event.clientY]);
    });
    const distances = offsets.map((offset) => Math.hypot(...offset));
    const index = distances.indexOf(Math.min(...distances));
    event.preventDefault();
    this.#buttons[index].setPointerCapture(event.pointerId);
    this.#drag = { index, pointerId: event.pointerId, offset: offsets[index] };
    this.focusHandle(index);
    this.#options.onSelect?.(index);
  }

  /** @param {PointerEvent} event */
  #handlePointerMove(event) {
    if (this.#drag?.pointerId !== event.pointerId) return;
    this.#options.onMove(this.#drag.index, this.#getPointerPosition(event, this.#drag.offset));
  }

  /** @param {MouseEvent} event */
  #handleClick(event) {
    if (!this.#isBackgroundPress || !event.detail) return;
    const { xRange, yRange } = this.#getPlot();
    const [x, y] = this.#getPointerPosition(event);
    if (x === clamp(x, xRange) && y === clamp(y, yRange)) this.#options.onAdd?.([x, y]);
  }

  /**
   * @param {KeyboardEvent} event
   * @param {number} index
   */
  #handleKeyDown(event, index) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const { keyStep, onMove, onSelect, onRemove } = this.#options;
    if (event.key in KEY_DIRECTIONS) {
      const multiplier = event.shiftKey ? SHIFT_MULTIPLIER : 1;
      const [x, y] = this.#handles[index].position.map((value, axis) =>
        round(value + multiplier * keyStep[axis] * KEY_DIRECTIONS[event.key][axis], 6),
      );
      onSelect?.(index);
      onMove(index, [x, y]);
    } else if (onRemove && !this.#drag && ["Delete", "Backspace"].includes(event.key)) {
      onRemove(index);
    } else {
      return;
    }
    event.preventDefault();
  }
}
