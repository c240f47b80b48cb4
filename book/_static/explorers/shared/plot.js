/** Axes in an SVG. One SVG unit is one CSS pixel, so text keeps its size on a small screen. */

import { formatNumber } from "explorers/shared/numbers.js";

/** @import {Pair} from "explorers/shared/numbers.js" */
/** @typedef {{left: number, top: number, width: number, height: number}} Box in pixels */

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, string | number>} [attributes]
 */
export function appendSvgElement(parent, tag, attributes = {}) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  return parent.appendChild(element);
}

export class Plot {
  /**
   * @param {SVGSVGElement} svg
   * @param {Box} box
   * @param {Pair} xRange
   * @param {Pair} yRange
   */
  constructor(svg, box, xRange, yRange) {
    const { left, top, width, height } = box;
    this.svg = svg;
    this.box = box;
    this.xRange = xRange;
    this.yRange = yRange;
    // A nested <svg> clips its children.
    const viewBox = `${left} ${top} ${width} ${height}`;
    this.viewport = appendSvgElement(svg, "svg", { x: left, y: top, width, height, viewBox });
  }

  /**
   * @param {Pair} point
   * @returns {Pair}
   */
  toPixels([x, y]) {
    const { box, xRange, yRange } = this;
    return [
      box.left + (box.width * (x - xRange[0])) / (xRange[1] - xRange[0]),
      box.top + (box.height * (yRange[1] - y)) / (yRange[1] - yRange[0]),
    ];
  }

  /**
   * @param {Pair} pixels
   * @returns {Pair}
   */
  fromPixels([x, y]) {
    const { box, xRange, yRange } = this;
    return [
      xRange[0] + ((x - box.left) / box.width) * (xRange[1] - xRange[0]),
      yRange[1] - ((y - box.top) / box.height) * (yRange[1] - yRange[0]),
    ];
  }

  /**
   * @param {Pair[]} points
   * @param {string} className
   */
  drawPolyline(points, className) {
    const pixels = points.map((point) => this.toPixels(point).map((value) => value.toFixed(2)));
    const attributes = { points: pixels.join(" "), class: className };
    return appendSvgElement(this.viewport, "polyline", attributes);
  }

  /**
   * @param {Pair} start
   * @param {Pair} end
   * @param {string} className
   */
  drawSegment(start, end, className) {
    return this.drawPolyline([start, end], className);
  }

  /**
   * @param {Pair} xRange
   * @param {Pair} yRange
   * @param {string} className
   */
  drawRectangle([left, right], [bottom, top], className) {
    const [x, y] = this.toPixels([left, top]);
    const [xEnd, yEnd] = this.toPixels([right, bottom]);
    const attributes = { x, y, width: xEnd - x, height: yEnd - y, class: className };
    return appendSvgElement(this.viewport, "rect", attributes);
  }

  /**
   * @param {Pair} center
   * @param {number} radius in pixels
   * @param {string} className
   */
  drawCircle(center, radius, className) {
    const [cx, cy] = this.toPixels(center);
    return appendSvgElement(this.viewport, "circle", { cx, cy, r: radius, class: className });
  }

  /**
   * @param {Pair} point
   * @param {string} text
   * @param {"start" | "middle" | "end"} anchor
   * @param {Pair} offset in pixels, rightwards and downwards
   */
  drawText(point, text, anchor, offset) {
    const [x, y] = this.toPixels(point);
    const attributes = { x: x + offset[0], y: y + offset[1], "text-anchor": anchor };
    appendSvgElement(this.svg, "text", attributes).textContent = text;
  }

  /**
   * @param {number[]} ticks
   * @param {string} title
   */
  drawXAxis(ticks, title) {
    const { left, top, width, height } = this.box;
    const [yMin] = this.yRange;
    const tickPath = ticks.map((tick) => `M${this.toPixels([tick, yMin])}v4`).join("");
    const d = `M${left},${top + height}h${width}${tickPath}`;
    appendSvgElement(this.svg, "path", { d, class: "axis" });
    for (const tick of ticks) this.drawText([tick, yMin], formatNumber(tick), "middle", [0, 17]);
    this.drawText([this.xRange[0], yMin], title, "middle", [width / 2, 34]);
  }

  /**
   * @param {number[]} ticks
   * @param {string} title
   * @param {(tick: number) => string} [formatTick]
   */
  drawYAxis(ticks, title, formatTick = formatNumber) {
    const { left, top, height } = this.box;
    const [xMin] = this.xRange;
    const tickPath = ticks.map((tick) => `M${this.toPixels([xMin, tick])}h-4`).join("");
    const d = `M${left},${top}v${height}${tickPath}`;
    appendSvgElement(this.svg, "path", { d, class: "axis" });
    for (const tick of ticks) this.drawText([xMin, tick], formatTick(tick), "end", [-7, 4]);
    const transform = `translate(11,${top + height / 2}) rotate(-90)`;
    appendSvgElement(this.svg, "text", { transform, "text-anchor": "middle" }).textContent = title;
  }
}
