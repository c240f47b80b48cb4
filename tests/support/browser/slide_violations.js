// Return the layout and rendering violations of the current slide.
(slide) => {
  const MIN_EQUATION_PX = 22;
  const MIN_CODE_PX = 24;
  const MIN_FIGURE_HEIGHT_PX = 400;

  const queryAll = (selector) => [...slide.querySelectorAll(selector)];
  const getRect = (element) => element.getBoundingClientRect();
  const isInside = (inner, outer) =>
    inner.left >= outer.left - 1 &&
    inner.right <= outer.right + 1 &&
    inner.top >= outer.top - 1 &&
    inner.bottom <= outer.bottom + 1;

  const viewport = new DOMRect(0, 0, 1280, 720);
  const body = slide.querySelector(".body") ?? slide.querySelector(".frame");
  const bodyRect = getRect(body);
  const isOverflowing =
    queryAll(".frame, .frame > *").some((element) => !isInside(getRect(element), viewport)) ||
    queryAll(".source").some((code) => code.scrollWidth > code.clientWidth) ||
    [...body.querySelectorAll(":not(mjx-container *, .source, .source *, iframe)")].some(
      (element) =>
        !isInside(getRect(element), bodyRect) || element.scrollWidth > bodyRect.width + 1,
    );

  const prose = slide.cloneNode(true);
  for (const element of prose.querySelectorAll("pre, code, mjx-container")) element.remove();
  const hasRawTex = /\$|\\[([a-zA-Z]/.test(prose.textContent);

  // MathJax uses 1,000 SVG units per em.
  const getEquationFontSize = (svg) => 1000 * svg.getScreenCTM().a;

  const violations = {
    overflow: isOverflowing,
    "math error": hasRawTex || queryAll("[data-mjx-error]").length > 0,
    "equation too small": queryAll(".frame mjx-container > svg").some(
      (svg) => getEquationFontSize(svg) < MIN_EQUATION_PX,
    ),
    "figure too small": queryAll(".body > img").some(
      (image) => getRect(image).height < MIN_FIGURE_HEIGHT_PX,
    ),
    "code too small": queryAll(".source").some(
      (code) => parseFloat(getComputedStyle(code).fontSize) < MIN_CODE_PX,
    ),
    "empty body": body.children.length === 0,
  };
  const title = slide.querySelector("h1, h2").textContent;
  return Object.keys(violations)
    .filter((kind) => violations[kind])
    .map((kind) => `slide '${title}': ${kind}`);
}
