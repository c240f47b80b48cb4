/* global MathJax */

/**
 * Shrink each equation, table and printed output that is wider than the text. Code wraps.
 * @returns {Promise<string[]>} the elements that still overflow, or would need less than MIN_SCALE
 */
async () => {
  const MIN_SCALE = 0.6;
  await MathJax.startup.promise;
  document.body.getBoundingClientRect(); // forces layout, which requests the fonts
  await document.fonts.ready;

  const boxes = [...document.querySelectorAll("div.math mjx-math, table, .cell_output pre")];
  // Measure everything before changing anything, so that the book is laid out once.
  const scales = boxes.map((box) => {
    const container = box.parentElement?.closest("div, section") ?? document.body;
    return container.clientWidth / Math.max(box.scrollWidth, box.getBoundingClientRect().width);
  });
  /** @type {Element[]} */
  const overflows = [];
  boxes.forEach((box, index) => {
    if (scales[index] > 0.998) return;
    if (box.matches("pre") && scales[index] < 0.8) box.classList.add("wrapped");
    else if (scales[index] < MIN_SCALE) overflows.push(box);
    else
      box.setAttribute("style", `${box.getAttribute("style") ?? ""};zoom:${0.98 * scales[index]}`);
  });

  const rightLimit = document.body.getBoundingClientRect().right + 2;
  for (const box of document.querySelectorAll("mjx-math, table, img, code, a")) {
    if (box.getBoundingClientRect().right > rightLimit) overflows.push(box);
  }
  for (const box of document.querySelectorAll("pre")) {
    if (box.scrollWidth > box.clientWidth + 2) overflows.push(box);
  }
  return [...new Set(overflows)].map((box) => {
    const kind = box.localName === "mjx-math" ? "a formula" : `<${box.localName}>`;
    return `${kind} in ${box.closest("section")?.id}`;
  });
};
