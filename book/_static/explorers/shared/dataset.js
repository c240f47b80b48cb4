/** The initial data of the window and sampler explorers. `<body data-stars>` overrides it. */

/** @import {Pair} from "explorers/shared/numbers.js" */

/**
 * The four extremes are those of the published data set; the other coordinates are invented. The
 * first three stars hold all four, so removing the rest lowers N and keeps the bounding box.
 * @type {Pair[]}
 */
const DEFAULT_STARS = [
  [-0.130085, -0.06075],
  [1.441607, 1.05],
  [0.45, 1.765035],
  [0.1, 0.7],
  [0.65, 0.95],
  [0.4, 0.2],
  [1.2, 0.15],
  [1.1, 1.5],
  [0.15, 1.3],
  [0.9, 0.5],
];

const overrideJson = document.body.dataset.stars;
export const IS_DEFAULT_DATASET = !overrideJson;

/** @type {Pair[]} */
export const INITIAL_STARS = overrideJson ? JSON.parse(overrideJson) : DEFAULT_STARS;

/** @type {Pair} the support of the prior on each axis */
export const WALL = [-3, 3];
