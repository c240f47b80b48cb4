/** Scalar arithmetic and number formatting. */

/** @typedef {[number, number]} Pair a point, or the bounds of a range */

/**
 * @param {number} value
 * @param {Pair} range
 */
export function clamp(value, [low, high]) {
  return Math.min(Math.max(value, low), high);
}

/**
 * @param {number} value
 * @param {number} digits
 */
export function round(value, digits) {
  return Number(value.toFixed(digits));
}

/**
 * Piecewise linear interpolation, constant outside `xs`, as numpy.interp.
 * @param {number} x
 * @param {number[]} xs in increasing order
 * @param {number[]} ys
 */
export function interpolate(x, xs, ys) {
  const next = xs.findIndex((knot) => knot > x);
  if (next === 0) return ys[0];
  if (next === -1) return ys[ys.length - 1];
  const fraction = (x - xs[next - 1]) / (xs[next] - xs[next - 1]);
  return ys[next - 1] + fraction * (ys[next] - ys[next - 1]);
}

/**
 * Format `value` with U+2212 as its minus sign.
 * @param {number | string} value
 */
export function formatNumber(value) {
  return String(value).replace("-", "−");
}

/**
 * Format `value` to `digits` decimals. Rounding first avoids a negative zero.
 * @param {number} value
 * @param {number} digits
 */
export function formatFixed(value, digits) {
  return formatNumber(round(value, digits).toFixed(digits));
}

/** @param {number} exponent an integer */
export function formatPowerOfTen(exponent) {
  return `10${String(exponent).replace(/./g, (c) => "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"["0123456789-".indexOf(c)])}`;
}

/**
 * Format `value` to three significant figures, in scientific notation below 0.001.
 * @param {number} value non-negative
 */
export function formatSignificant(value) {
  if (value === 0) return "0";
  if (value >= 0.001) return value.toLocaleString("en-GB", { maximumSignificantDigits: 3 });
  const [mantissa, exponent] = value.toExponential(2).split("e");
  return `${mantissa}\u00a0×\u00a0${formatPowerOfTen(Number(exponent))}`;
}
