/** An explorer's <figure> element: its parts, its live region and its static fallback. */

/** @typedef {{svg: SVGSVGElement, width: number, height: number}} Canvas */

const ANNOUNCE_DEBOUNCE_MS = 400;

export class Figure {
  #announceTimer = 0;
  #root;

  /** @param {string} name */
  constructor(name) {
    this.#root = /** @type {HTMLElement} */ (document.getElementById(`${name}-explorer`));
  }

  /**
   * Return the element whose `data-part` is `name`.
   * @template {Element} T
   * @param {string} name
   * @param {new () => T} type
   */
  getPart(name, type) {
    const element = this.#root.querySelector(`[data-part="${name}"]`);
    if (element instanceof type) return element;
    throw new TypeError(`#${this.#root.id} has no ${type.name} with data-part="${name}".`);
  }

  /**
   * Empty an SVG part, and return it with its size in CSS pixels.
   * @param {string} name
   * @returns {Canvas}
   */
  clearCanvas(name) {
    const svg = this.getPart(name, SVGSVGElement);
    svg.replaceChildren();
    const { width, height } = svg.getBoundingClientRect();
    return { svg, width, height };
  }

  /**
   * @param {string} name
   * @param {"click" | "input"} type
   * @param {() => void} listener
   */
  addListener(name, type, listener) {
    this.getPart(name, HTMLElement).addEventListener(type, listener);
  }

  /** @param {Record<string, string>} textByPart */
  setTexts(textByPart) {
    for (const [name, text] of Object.entries(textByPart)) {
      this.getPart(name, HTMLElement).textContent = text;
    }
  }

  /**
   * Write `message` to the ARIA live region, debounced.
   * @param {string} message
   */
  announceMessage(message) {
    clearTimeout(this.#announceTimer);
    this.#announceTimer = setTimeout(
      () => this.setTexts({ announcement: message }),
      ANNOUNCE_DEBOUNCE_MS,
    );
  }

  /**
   * Replace the static figure, copy its number, and call `render` now and after each resize.
   * @param {() => void} render
   */
  replaceFallback(render) {
    const number = this.#root.previousElementSibling?.querySelector(".figure-number");
    this.setTexts({ number: number?.textContent ?? "" });
    this.#root.hidden = false;
    // The explorer has no size in a printed chapter, or on a hidden slide.
    const renderIfVisible = () => this.#root.clientWidth > 0 && render();
    renderIfVisible();
    // After a history navigation, a browser may restore form state once this script has run.
    addEventListener("pageshow", () => setTimeout(renderIfVisible));
    new ResizeObserver(renderIfVisible).observe(this.#root);
  }
}
