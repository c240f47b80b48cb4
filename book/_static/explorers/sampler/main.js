/** The sampler explorer's state and controls: one position and momentum, in two spaces. */

import { Chain } from "explorers/sampler/chain.js";
import {
  drawArrow,
  drawDensity,
  drawEnergyErrors,
  drawHistogram,
  drawTrajectory,
  PANELS,
} from "explorers/sampler/draw.js";
import { addScaled, integrateLeapfrog, sampleMomentum } from "explorers/sampler/leapfrog.js";
import { MAX_X, MIN_X, ORIGINAL, SUPPORT_CENTER, TRANSFORMED } from "explorers/sampler/spaces.js";
import { Ticker } from "explorers/sampler/ticker.js";
import { Figure } from "explorers/shared/figure.js";
import { Handles } from "explorers/shared/handles.js";
import { clamp, formatFixed, formatSignificant, round } from "explorers/shared/numbers.js";
import { createRng } from "explorers/shared/random.js";

/** @import {Trajectory} from "explorers/sampler/leapfrog.js" */
/** @import {Space} from "explorers/sampler/spaces.js" */
/** @import {Pair} from "explorers/shared/numbers.js" */
/** @import {Plot} from "explorers/shared/plot.js" */

/** @type {Pair} */ const DEFAULT_START = [round(MIN_X - 0.87, 2), round(MAX_X + 0.26, 2)];
/** @type {Pair} */ const DEFAULT_MOMENTUM = [0, 2];
/** @type {Pair} */ const LEFT_RANGE = [round(MIN_X - 1.37, 2), MIN_X - 0.01];
/** @type {Pair} */ const RIGHT_RANGE = [MAX_X + 0.01, round(MAX_X + 1.36, 2)];
/** @type {Pair} */ const MOMENTUM_NORM_RANGE = [0.6, 3]; // the start handle covers a shorter arrow
const STEP_SIZE_FACTOR = 3;
const TOTAL_DRAWS = 1000;
const DRAWS_PER_TICK = 10;

const figure = new Figure("sampler");
const stepSizeSlider = figure.getPart("step-size", HTMLInputElement);
const stepSlider = figure.getPart("step", HTMLInputElement);
const MAX_STEPS = Number(stepSlider.max);
const rng = createRng(19870903);
const TRIAL_MOMENTA = Array.from({ length: 100 }, () => sampleMomentum(rng));
const playbackTicker = new Ticker();
const chainTicker = new Ticker();

let [start, momentum] = [DEFAULT_START, DEFAULT_MOMENTUM];
/** @type {Plot[]} */ const plots = [];
/** @type {Chain[]} */ let chains = [];

const handlesByPanel = PANELS.map(
  ({ name, space, arrowScale }, panelIndex) =>
    new Handles(figure.getPart(`${name}-handles`, HTMLElement), () => plots[panelIndex], {
      keyStep: [arrowScale / 10, arrowScale / 10],
      onMove(index, position) {
        if (index === 0) {
          const [left, right] = space.toEdges(position);
          start = [clamp(left, LEFT_RANGE), clamp(right, RIGHT_RANGE)];
          discardChains();
        } else {
          const arrow = addScaled(position, space.fromEdges(start), -1);
          setMomentum([arrow[0] / arrowScale, arrow[1] / arrowScale]);
        }
        renderAndAnnounce();
      },
    }),
);

/** @param {Pair} vector rescaled to a norm in MOMENTUM_NORM_RANGE; ignored if zero */
function setMomentum(vector) {
  const norm = Math.hypot(...vector);
  if (norm > 0) momentum = addScaled([0, 0], vector, clamp(norm, MOMENTUM_NORM_RANGE) / norm);
}

/** @type {(space: Space, initialMomentum: Pair, stepCount: number) => Trajectory} */
function computeTrajectory(space, initialMomentum, stepCount) {
  const stepSize = stepSizeSlider.valueAsNumber;
  return integrateLeapfrog(space, space.fromEdges(start), initialMomentum, stepSize, stepCount);
}

/** @param {Trajectory} trajectory */
function describeTrajectory({ energyErrors, diverged }) {
  const stepCount = energyErrors.length - 1;
  if (diverged) return `Diverged at step ${stepCount}: the density there is zero.`;
  if (stepCount === 0) return "Ready to start.";
  return `No divergence by step ${stepCount}.`;
}

/**
 * @param {number} panelIndex
 * @param {Trajectory[]} trajectories one per panel
 */
function renderPanel(panelIndex, trajectories) {
  const { name, space, arrowScale } = PANELS[panelIndex];
  const plot = drawDensity(figure.clearCanvas(`${name}-plot`), PANELS[panelIndex]);
  plots[panelIndex] = plot;
  if (space === ORIGINAL) {
    const positions = trajectories[1].positions.map(TRANSFORMED.toEdges);
    drawTrajectory(plot, { ...trajectories[1], positions }, "transformed mapped");
  }
  const { draws = [], divergenceCount = 0 } = chains[panelIndex] ?? {};
  for (const position of new Set(draws)) plot.drawCircle(position, 1.5, `draw ${name}`);
  const rightEdges = draws.map((position) => space.toEdges(position)[1]);
  drawHistogram(figure.clearCanvas(`${name}-histogram`), rightEdges, TOTAL_DRAWS, name);

  const arrowStart = space.fromEdges(start);
  const arrowTip = addScaled(arrowStart, momentum, arrowScale);
  drawArrow(plot, arrowStart, arrowTip);
  drawTrajectory(plot, trajectories[panelIndex], name);
  const [left, right, across, up] = [...start, ...momentum].map((value) => formatFixed(value, 2));
  handlesByPanel[panelIndex].setHandles([
    { position: arrowStart, label: `Start at left ${left}, right ${right}`, className: "point" },
    { position: arrowTip, label: `Momentum of ${across} across, ${up} up`, className: "tip" },
  ]);

  const divergentTrials = TRIAL_MOMENTA.filter(
    (trialMomentum) => computeTrajectory(space, trialMomentum, MAX_STEPS).diverged,
  );
  figure.getPart(`${name}-no-chain`, HTMLElement).hidden = draws.length > 0;
  figure.getPart(`${name}-chain`, HTMLElement).hidden = draws.length === 0;
  figure.setTexts({
    [`${name}-status`]: describeTrajectory(trajectories[panelIndex]),
    [`${name}-divergent-trials`]: `${divergentTrials.length}`,
    [`${name}-draws`]: `${draws.length}`,
    [`${name}-divergences`]: `${divergenceCount}`,
  });
}

/** @returns {string} a summary for screen readers */
function renderExplorer() {
  const stepCount = stepSlider.valueAsNumber;
  const trajectories = PANELS.map(({ space }) => computeTrajectory(space, momentum, stepCount));
  for (const panelIndex of PANELS.keys()) renderPanel(panelIndex, trajectories);
  drawEnergyErrors(figure.clearCanvas("energy"), trajectories, MAX_STEPS);
  figure.setTexts({
    "step-size-value": formatFixed(stepSizeSlider.valueAsNumber, 2),
    "step-value": `${stepCount}`,
  });
  const [original, transformed] = trajectories;
  const maxError = formatSignificant(Math.max(...transformed.energyErrors.map(Math.abs)));
  return (
    `The edges themselves. ${describeTrajectory(original)} ` +
    `Unconstrained. ${describeTrajectory(transformed)} The largest energy error is ${maxError}.`
  );
}

function renderAndAnnounce() {
  figure.announceMessage(renderExplorer());
}

function stopPlayback() {
  playbackTicker.stop();
  figure.setTexts({ play: "Play" });
}

function startPlayback() {
  if (stepSlider.valueAsNumber === MAX_STEPS) stepSlider.valueAsNumber = 0;
  figure.setTexts({ play: "Pause" });
  const firstStep = stepSlider.valueAsNumber;
  playbackTicker.start((tickCount) => {
    stepSlider.valueAsNumber = Math.min(firstStep + tickCount, MAX_STEPS);
    if (stepSlider.valueAsNumber === MAX_STEPS) stopPlayback();
    renderAndAnnounce();
  });
}

/** @param {number} drawCount */
function extendChains(drawCount) {
  // The chains share `rng`, so they alternate in fixed batches whatever the frame rate.
  while (chains[0].draws.length < drawCount) {
    for (const chain of chains) {
      for (let index = 0; index < DRAWS_PER_TICK; index++) {
        chain.sampleDraw(rng, stepSizeSlider.valueAsNumber);
      }
    }
  }
}

function stopChains() {
  chainTicker.stop();
  figure.setTexts({ run: "Run the chains" });
}

/** Call this when `start` or the step size changes, since the draws depend on both. */
function discardChains() {
  stopChains();
  chains = [];
}

function startChains() {
  chains = PANELS.map(({ space }) => new Chain(space, start));
  figure.setTexts({ run: "Stop the chains" });
  chainTicker.start((tickCount) => {
    extendChains(Math.min(tickCount * DRAWS_PER_TICK, TOTAL_DRAWS));
    renderExplorer();
    if (chains[0].draws.length < TOTAL_DRAWS) return;
    stopChains();
    const [original, transformed] = chains.map(({ divergenceCount }) => divergenceCount);
    figure.announceMessage(
      `Of ${TOTAL_DRAWS} transitions, ${original} diverged in the original space, ` +
        `and ${transformed} in the unconstrained space.`,
    );
  });
}

/** @param {number} factor the slider clamps and rounds the product */
function scaleStepSize(factor) {
  const previousValue = stepSizeSlider.value;
  stepSizeSlider.valueAsNumber *= factor;
  if (stepSizeSlider.value !== previousValue) discardChains();
}

/** Rotate `momentum` to point from `start` to the centre of the support. */
function aimAtSupportCenter() {
  const direction = addScaled(SUPPORT_CENTER, start, -1);
  setMomentum(addScaled([0, 0], direction, Math.hypot(...momentum) / Math.hypot(...direction)));
}

/**
 * @param {string} buttonName
 * @param {() => void} updateState called before the trajectory is replayed
 */
function registerExperiment(buttonName, updateState) {
  figure.addListener(buttonName, "click", () => {
    stopPlayback();
    updateState();
    stepSlider.valueAsNumber = 0;
    startPlayback();
    renderExplorer();
  });
}

registerExperiment("small-steps", () => scaleStepSize(1 / STEP_SIZE_FACTOR));
registerExperiment("large-steps", () => scaleStepSize(STEP_SIZE_FACTOR));
registerExperiment("away-from-cliff", aimAtSupportCenter);
figure.addListener("run", "click", () => (chainTicker.isRunning ? stopChains() : startChains()));
figure.addListener("play", "click", () =>
  playbackTicker.isRunning ? stopPlayback() : startPlayback(),
);
figure.addListener("step-size", "input", () => {
  discardChains();
  renderAndAnnounce();
});
figure.addListener("step", "input", () => {
  stopPlayback();
  renderAndAnnounce();
});
figure.addListener("resample-momentum", "click", () => {
  setMomentum(sampleMomentum(rng));
  renderAndAnnounce();
});
figure.addListener("reset", "click", () => {
  stopPlayback();
  discardChains();
  [start, momentum] = [DEFAULT_START, DEFAULT_MOMENTUM];
  for (const slider of [stepSizeSlider, stepSlider]) slider.value = slider.defaultValue;
  renderAndAnnounce();
});

figure.replaceFallback(renderExplorer);
