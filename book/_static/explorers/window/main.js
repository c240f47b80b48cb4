/** The window explorer's state and controls: the stars and the prior. */

import { INITIAL_STARS, IS_DEFAULT_DATASET, WALL } from "explorers/shared/dataset.js";
import { Figure } from "explorers/shared/figure.js";
import { Handles } from "explorers/shared/handles.js";
import { clamp, formatFixed, round } from "explorers/shared/numbers.js";
import { createRng } from "explorers/shared/random.js";
import { drawWindow, EDGE_NAMES } from "explorers/window/draw.js";
import { computeEdges, computeExtremes } from "explorers/window/edges.js";
import { tabulateAxis } from "explorers/window/tables.js";

/** @import {Pair} from "explorers/shared/numbers.js" */
/** @import {Plot} from "explorers/shared/plot.js" */
/** @import {AxisPosterior} from "explorers/window/draw.js" */

/** @type {Pair} A star on a bound of WALL would leave its edge an empty support. */
const STAR_RANGE = [-2.95, 2.95];
const TRUE_WINDOW = { left: -1, bottom: -0.5, size: 2.5 };
const MAX_STARS = 40;
const INITIAL_NOTE = IS_DEFAULT_DATASET
  ? "These are the published extremes, under the flat prior."
  : "These are our own stars, under the flat prior.";

const figure = new Figure("window");
const flatRadio = figure.getPart("flat", HTMLInputElement);
const sequentialRadio = figure.getPart("sequential", HTMLInputElement);
const rng = createRng(20240101);
let stars = [...INITIAL_STARS];
let selectedIndex = stars.length - 1;
let posteriors = computePosteriors();
/** @type {Plot} */ let plot;

const handles = new Handles(figure.getPart("stars", HTMLElement), () => plot, {
  keyStep: [0.05, 0.05],
  onMove: moveStar,
  onAdd: (position) => addStar(position) && handles.focusHandle(selectedIndex),
  onRemove: (index) => removeStar(index) && handles.focusHandle(selectedIndex),
  onSelect(index) {
    selectedIndex = index;
    renderStars();
  },
});

/** @returns {AxisPosterior[]} for x, then y */
function computePosteriors() {
  return [0, 1].map((axis) => {
    const extremes = computeExtremes(stars.map((star) => star[axis]));
    const tables = /** @type {const} */ (["flat", "sequential"]).map((prior) => {
      const edges = computeEdges(extremes, WALL, prior);
      return edges && tabulateAxis(edges);
    });
    const [selected, alternative] = sequentialRadio.checked ? tables.reverse() : tables;
    return { extremes, selected, alternative };
  });
}

/**
 * Return the names of the edges for which `star` is the extreme.
 * @param {Pair} star
 */
function getBoundedEdges(star) {
  return posteriors.flatMap(({ extremes: { smallest, largest } }, axis) =>
    EDGE_NAMES[axis].filter((_, side) => star[axis] === [smallest, largest][side]),
  );
}

function getTableRows() {
  return posteriors.flatMap(({ extremes, selected }, axis) =>
    EDGE_NAMES[axis].map((name, side) => {
      const edge = (side ? selected?.upper : selected?.lower)?.edge;
      return {
        name,
        extreme: formatFixed(side ? extremes.largest : extremes.smallest, 3),
        mean: edge ? formatFixed(edge.mean, 3) : "none",
        sd: edge ? formatFixed(edge.std, 3) : "none",
      };
    }),
  );
}

function renderStars() {
  handles.setHandles(
    stars.map((position, index) => {
      const edgeNames = getBoundedEdges(position);
      const role = edgeNames.length ? `an extreme: ${edgeNames.join(", ")}` : "not an extreme";
      const [x, y] = position.map((value) => formatFixed(value, 2));
      const selectionClass = index === selectedIndex ? "selected" : "";
      return {
        position,
        label: `Star ${index + 1} at x ${x}, y ${y}, ${role}`,
        className: `star ${edgeNames.length ? "extreme" : ""} ${selectionClass}`,
      };
    }),
  );
}

function renderExplorer() {
  plot = drawWindow(figure.clearCanvas("map"), posteriors);
  renderStars();
  figure.setTexts({ count: stars.length === 1 ? "1 star" : `${stars.length} stars` });
  for (const { name, extreme, mean, sd } of getTableRows()) {
    figure.setTexts({ [`${name}-extreme`]: extreme, [`${name}-mean`]: mean, [`${name}-sd`]: sd });
  }
}

/** @param {string} note */
function showNote(note) {
  const means = getTableRows().map(({ name, mean }) => `${name} ${mean}`);
  figure.setTexts({ note });
  figure.announceMessage(`${note} Posterior means: ${means.join(", ")}.`);
}

/** @param {string} note replaced by a warning if the posterior is improper */
function renderWithNote(note) {
  renderExplorer();
  const improperAxis = posteriors.findIndex(({ selected }) => !selected);
  showNote(
    improperAxis < 0
      ? note
      : `All the stars share one ${"xy"[improperAxis]}, so the likelihood has an infinite ` +
          "integral and there is no posterior. Move one aside.",
  );
}

/**
 * @param {number} index
 * @param {Pair} position
 */
function moveStar(index, [x, y]) {
  const serializeExtremes = () => JSON.stringify(posteriors.map(({ extremes }) => extremes));
  const wasExtreme = getBoundedEdges(stars[index]).length > 0;
  const previousExtremes = serializeExtremes();
  stars[index] = [clamp(x, STAR_RANGE), clamp(y, STAR_RANGE)];
  posteriors = computePosteriors();
  const edgeNames = getBoundedEdges(stars[index]);
  let effect = "is not an extreme, so moving it changes nothing";
  if (edgeNames.length && serializeExtremes() === previousExtremes) {
    effect = "has slid along its own edge, which changes nothing";
  } else if (edgeNames.length) {
    effect = `is an extreme (${edgeNames.join(", ")}), so the posterior follows it`;
  } else if (wasExtreme) {
    effect = "is no longer an extreme: another star has taken over";
  }
  renderWithNote(`Star ${index + 1} ${effect}.`);
}

/** @param {Pair[]} newStars the last of which becomes the selection */
function setStars(newStars) {
  stars = newStars;
  selectedIndex = stars.length - 1;
  posteriors = computePosteriors();
}

/**
 * @param {Pair} position
 * @returns {boolean} whether the star was added
 */
function addStar([x, y]) {
  if (stars.length === MAX_STARS) {
    showNote(`This wall holds at most ${MAX_STARS} stars.`);
    return false;
  }
  setStars([...stars, [clamp(x, STAR_RANGE), clamp(y, STAR_RANGE)]]);
  renderWithNote(
    getBoundedEdges(stars[selectedIndex]).length
      ? `Star ${stars.length} is a new extreme, and pushes the window out.`
      : `Star ${stars.length} is not an extreme, but it raises N, which draws the edges in.`,
  );
  return true;
}

/**
 * @param {number} index
 * @returns {boolean} whether the star was removed
 */
function removeStar(index) {
  if (stars.length === 1) {
    showNote("The last star stays: without it there are no data.");
    return false;
  }
  setStars(stars.toSpliced(index, 1));
  renderWithNote(`Star ${index + 1} has gone, which leaves ${stars.length}.`);
  return true;
}

/** @returns {Pair} a uniform draw from the stars' bounding box */
function sampleInnerStar() {
  const [x, y] = posteriors.map(
    ({ extremes: { smallest, largest } }) => smallest + (largest - smallest) * rng.uniform(),
  );
  return [x, y];
}

function resampleInnerStars() {
  const innerIndices = [...stars.keys()].filter((index) => !getBoundedEdges(stars[index]).length);
  for (const index of innerIndices) stars[index] = sampleInnerStar();
  const subject = innerIndices.length === 1 ? "1 star has" : `${innerIndices.length} stars have`;
  renderWithNote(
    innerIndices.length
      ? `${subject} moved, and no edge has.`
      : "Every star is an extreme, so there is no inner star to move.",
  );
}

/**
 * Change the number of stars, and preserve their bounding box.
 * @param {number} starCount at least 3
 */
function setStarCount(starCount) {
  const previousCount = stars.length;
  const [left, right, bottom, top] = EDGE_NAMES.flat().map(
    (name) => /** @type {Pair} */ (stars.find((star) => getBoundedEdges(star).includes(name))),
  );
  let extremeStars = [...new Set([left, right, bottom, top])];
  // A star in a corner is the extreme for two edges.
  if (extremeStars.length > starCount) extremeStars = [[left[0], bottom[1]], right, top];
  const innerStars = Array.from({ length: starCount - extremeStars.length }, sampleInnerStar);
  setStars([...extremeStars, ...innerStars]);
  const effect = starCount > previousCount ? "draws the edges in" : "lets the edges out";
  renderWithNote(
    starCount === previousCount
      ? `There were ${starCount} stars in this box already, so no edge has moved.`
      : `Going from ${previousCount} to ${starCount} stars in the same box ${effect}.`,
  );
}

function applyPrior() {
  posteriors = computePosteriors();
  renderWithNote(
    sequentialRadio.checked
      ? "The sequential prior leans towards larger left and bottom edges. It shows most with few stars."
      : "The flat prior favours no window over another.",
  );
}

figure.addListener("reset", "click", () => {
  flatRadio.checked = true;
  setStars([...INITIAL_STARS]);
  renderWithNote(INITIAL_NOTE);
});
figure.addListener("resample-inner", "click", resampleInnerStars);
figure.addListener("three-stars", "click", () => setStarCount(3));
figure.addListener("forty-stars", "click", () => setStarCount(MAX_STARS));
figure.addListener("other-prior", "click", () => {
  (sequentialRadio.checked ? flatRadio : sequentialRadio).checked = true;
  applyPrior();
});
figure.addListener("add", "click", () => {
  const { left, bottom, size } = TRUE_WINDOW;
  addStar([round(left + size * rng.uniform(), 2), round(bottom + size * rng.uniform(), 2)]);
});
figure.addListener("remove", "click", () => removeStar(selectedIndex));
figure.addListener("prior", "input", applyPrior);

figure.setTexts({ note: INITIAL_NOTE });
figure.replaceFallback(renderExplorer);
