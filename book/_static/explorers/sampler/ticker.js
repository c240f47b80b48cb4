/** An animation timer. Slow frames skip ticks, so the duration is independent of frame rate. */

const TICK_MS = 50;

export class Ticker {
  /** @type {number | undefined} */ #timer;

  get isRunning() {
    return this.#timer !== undefined;
  }

  /** @param {(tickCount: number) => void} onFrame receives the ticks elapsed since this call */
  start(onFrame) {
    const startTime = performance.now();
    const getTickCount = () => Math.round((performance.now() - startTime) / TICK_MS);
    this.#timer = setInterval(() => onFrame(getTickCount()), TICK_MS);
  }

  stop() {
    clearInterval(this.#timer);
    this.#timer = undefined;
  }
}
