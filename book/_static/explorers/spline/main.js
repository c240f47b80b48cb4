/** The spline explorer's state and controls: the observations and the tolerance. */

import { Figure } from "explorers/shared/figure.js";
import { Handles } from "explorers/shared/handles.js";
import { clamp, formatFixed, formatSignificant, round } from "explorers/shared/numbers.js";
import { createRng } from "explorers/shared/random.js";
import { drawPaths, drawProbabilityCurve } from "explorers/spline/draw.js";
import { Gates } from "explorers/spline/gates.js";
import { computePosteriorPaths, sampleNoise, sampleWienerPath } from "explorers/spline/paths.js";
import { truncateAtRejection } from "explorers/spline/prior.js";

/** @import {Pair} from "explorers/shared/numbers.js" */
/** @import {Plot} from "explorers/shared/plot.js" */
/** @import {Layer} from "explorers/spline/draw.js" */
/** @import {PriorPath} from "explorers/spline/prior.js" */

const DEFAULT_TIMES = [0.25, 0.5, 0.75, 1];
const DEFAULT_VALUES = [0.05, 0.15, 0.5, 0.3];
/** @type {Pair} */ const VALUE_RANGE = [-0.7, 1.1];
/** @type {Layer[]} */ const DEFAULT_LAYERS = ["paths", "mean", "band", "mode"];
/** @type {Layer[]} */ const ALL_LAYERS = [...DEFAULT_LAYERS, "prior"];
const MIN_TIME_GAP = 0.05;
const POSTERIOR_PATH_COUNT = 8;
const PRIOR_PATH_COUNT = 150;
/** Log-spaced, because the probability curve is steepest near zero. */
const TOLERANCE_GRID = Array.from({ length: 25 }, (_, index) => 0.005 * 100 ** (index / 24));

const figure = new Figure("spline");
const toleranceSlider = figure.getPart("tolerance", HTMLInputElement);
const rng = createRng(19700101);
let [times, values] = [[...DEFAULT_TIMES], [...DEFAULT_VALUES]];
let noise = sampleAllNoise();
let experimentNote = "";
/** @type {Plot} */ let plot;

const handles = new Handles(figure.getPart("points", HTMLElement), () => plot, {
  keyStep: [0.01, 0.02],
  onMove(index, [time, value]) {
    const minTime = (times[index - 1] ?? 0) + MIN_TIME_GAP;
    const maxTime = index + 1 < times.length ? times[index + 1] - MIN_TIME_GAP : 1;
    times[index] = round(clamp(time, [minTime, maxTime]), 2);
    values[index] = clamp(value, VALUE_RANGE);
    renderAndAnnounce();
  },
});

function sampleAllNoise() {
  return {
    posterior: Array.from({ length: POSTERIOR_PATH_COUNT }, () => sampleNoise(rng, times.length)),
    prior: Array.from({ length: PRIOR_PATH_COUNT }, () => sampleWienerPath(rng)),
  };
}

/** @type {(layer: Layer) => boolean} */
const isVisible = (layer) => figure.getPart(layer, HTMLInputElement).checked;

const createGates = () => new Gates(times, values, toleranceSlider.valueAsNumber);

/** @type {(gates: Gates) => Pair} */
const getCurvePoint = (gates) => [gates.tolerance, gates.logProbability / Math.LN10];

/** @param {number} probability */
function describeProbability(probability) {
  if (probability === 0) {
    return "No simulated path would ever pass, yet the posterior is as clear as ever.";
  }
  if (probability < 1e-6) {
    return "Of a million prior paths, you would expect fewer than one to pass.";
  }
  return `Of a million prior paths, about ${formatSignificant(1e6 * probability)} would pass.`;
}

/** @param {PriorPath[]} priorPaths */
function describePriorPaths(priorPaths) {
  if (!priorPaths.length) return "";
  const counts = times.map(
    (_, index) => priorPaths.filter((path) => path.passedCount > index).length,
  );
  return `Of these ${PRIOR_PATH_COUNT}, each gate in turn leaves ${counts.join(", ")}. `;
}

/** @param {Gates} gates */
function renderTable(gates) {
  const mode = gates.mode();
  times.forEach((time, index) =>
    figure.setTexts({
      [`time-${index}`]: formatFixed(time, 2),
      [`value-${index}`]: formatFixed(values[index], 3),
      [`mean-${index}`]: formatFixed(gates.mean(time), 3),
      [`sd-${index}`]: formatFixed(gates.std(time), 3),
      [`mode-${index}`]: formatFixed(mode[index + 1], 3),
    }),
  );
}

/** @returns {string} a summary for screen readers */
function renderExplorer() {
  const gates = createGates();
  const posteriorPaths = computePosteriorPaths(gates, noise.posterior);
  const priorPaths = isVisible("prior")
    ? noise.prior.map((path) => truncateAtRejection(gates, path))
    : [];
  plot = drawPaths(figure.clearCanvas("plot"), gates, posteriorPaths, priorPaths, isVisible);
  const curve = TOLERANCE_GRID.map((tolerance) =>
    getCurvePoint(new Gates(times, values, tolerance)),
  );
  drawProbabilityCurve(figure.clearCanvas("curve"), curve, getCurvePoint(gates));
  handles.setHandles(
    times.map((time, index) => ({
      position: [time, values[index]],
      label:
        `Point ${index + 1} at time ${formatFixed(time, 2)}, ` +
        `value ${formatFixed(values[index], 2)}`,
      className: "point",
    })),
  );
  renderTable(gates);

  const probability = Math.exp(gates.logProbability);
  const note = experimentNote || describePriorPaths(priorPaths) + describeProbability(probability);
  figure.setTexts({
    "tolerance-value": formatFixed(gates.tolerance, 3),
    probability: formatSignificant(probability),
    note,
  });
  return `The acceptance probability is ${formatSignificant(probability)}. ${note}`;
}

/** @param {string} [note] replaces the default note until the next call */
function renderAndAnnounce(note = "") {
  experimentNote = note;
  figure.announceMessage(renderExplorer());
}

/** @param {Layer[]} layers the only ones to show */
function setVisibleLayers(layers) {
  for (const layer of ALL_LAYERS) {
    figure.getPart(layer, HTMLInputElement).checked = layers.includes(layer);
  }
}

/** @returns {string} a note */
function setZeroTolerance() {
  toleranceSlider.valueAsNumber = 0;
  return "The mean and the string are the linear spline, and no prior path passes.";
}

/** @returns {string} a note */
function setMaxTolerance() {
  toleranceSlider.value = toleranceSlider.max;
  const gates = createGates();
  const isZero = (/** @type {number} */ height) => round(height, 3) === 0;
  if (!gates.mode().every(isZero)) return "A gate still shuts out zero, so the string is not flat.";
  return times.every((time) => isZero(gates.mean(time)))
    ? "The string lies flat, and so does the mean."
    : "The string lies flat, and the mean does not.";
}

/**
 * Shift the gate whose constraint has the most slack at the mode. A shift of one tolerance towards
 * the mode keeps the mode feasible, and so unchanged.
 * @returns {string} a note
 */
function shiftInactiveGate() {
  const gates = createGates();
  const offsets = values.map((value, index) => gates.mode()[index + 1] - value);
  const slacks = offsets.map((offset) => gates.tolerance - Math.abs(offset));
  const index = slacks.indexOf(Math.max(...slacks));
  if (round(slacks[index], 6) === 0) {
    return "The string touches every gate, so none was moved. Widen them, and try again.";
  }
  const shift = offsets[index] > 0 ? gates.tolerance : -gates.tolerance;
  values[index] = clamp(round(values[index] + shift, 3), VALUE_RANGE);
  const [before, after] = [gates, createGates()].map((each) =>
    formatFixed(each.mean(times[index]), 3),
  );
  return (
    `The string did not touch gate ${index + 1}, so ${shift > 0 ? "raising" : "lowering"} it ` +
    `moved only the mean: from ${before} to ${after}.`
  );
}

/**
 * @param {string} buttonName
 * @param {() => string} runExperiment updates the state, and returns a note on the mean and mode
 */
function registerExperiment(buttonName, runExperiment) {
  figure.addListener(buttonName, "click", () => {
    setVisibleLayers([...ALL_LAYERS.filter(isVisible), "mean", "mode"]);
    renderAndAnnounce(runExperiment());
  });
}

registerExperiment("zero-tolerance", setZeroTolerance);
registerExperiment("max-tolerance", setMaxTolerance);
registerExperiment("inactive-constraint", shiftInactiveGate);
figure.addListener("rejection-sampling", "click", () => {
  setVisibleLayers(["prior"]);
  renderAndAnnounce();
});
figure.addListener("reset", "click", () => {
  [times, values] = [[...DEFAULT_TIMES], [...DEFAULT_VALUES]];
  toleranceSlider.value = toleranceSlider.defaultValue;
  setVisibleLayers(DEFAULT_LAYERS);
  renderAndAnnounce();
});
figure.addListener("tolerance", "input", () => renderAndAnnounce());
figure.addListener("layers", "input", () => renderAndAnnounce());
figure.addListener("resample", "click", () => {
  noise = sampleAllNoise();
  renderExplorer();
});

figure.replaceFallback(renderExplorer);
