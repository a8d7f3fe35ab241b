import { groupBy, itemAt, mean } from "../core/collections.js";
import { seededRandom } from "../core/random.js";
import type { Estimate } from "../core/summary.js";

/** A metric's value for an answer that a person marked right or wrong. */
export interface Labelled {
  value: number;
  right: boolean;
  /** Answers to one question share a cluster. */
  cluster: string;
}

export interface Agreement {
  accuracy: Estimate;
  kappa: Estimate;
  auc: Estimate;
  /** The least value that counts as right: the given one, or the best for all the rows. */
  threshold: number;
}

interface Row {
  value: number;
  right: boolean;
  cluster: number;
  /** Whether the metric calls it right. */
  accepted: boolean;
}

const FOLDS = 10;
const DRAWS = 1000;
/** Past this many rows times draws, fewer draws are made: the interval is narrow by then. */
const MOST_STEPS = 2e7;

/** The cut with the fewest errors, half-way between two values. `rows` are in rising order. */
function bestThreshold(rows: readonly Row[]): number {
  let best = { gain: 0, threshold: rows[0]?.value ?? 0 };
  let gain = 0;
  rows.forEach(({ value, right }, index) => {
    gain += right ? -1 : 1;
    const next = rows[index + 1]?.value ?? value + 1e-6;
    if (next > value && gain > best.gain) best = { gain, threshold: (value + next) / 2 };
  });
  return best.threshold;
}

/** Accuracy, Cohen's kappa and the area under the ROC curve, of weighted rows in rising order. */
function figuresOf(rows: readonly Row[], weights: Float64Array) {
  let [right, wrong, accepted, agreed, ordered, wrongBelow] = [0, 0, 0, 0, 0, 0];
  let [tiedValue, tiedRight] = [Number.NaN, 0];
  const closeTie = () => {
    ordered += (tiedRight * (wrongBelow + wrong)) / 2;
    tiedRight = 0;
    wrongBelow = wrong;
  };
  for (const row of rows) {
    if (row.value !== tiedValue) closeTie();
    tiedValue = row.value;
    const weight = weights[row.cluster] as number;
    if (row.right) {
      right += weight;
      tiedRight += weight;
    } else {
      wrong += weight;
    }
    if (row.accepted) accepted += weight;
    if (row.accepted === row.right) agreed += weight;
  }
  closeTie();
  const total = right + wrong;
  const chance = (right * accepted + wrong * (total - accepted)) / total ** 2;
  const accuracy = agreed / total;
  return { accuracy, kappa: (accuracy - chance) / (1 - chance), auc: ordered / (right * wrong) };
}

/**
 * Rubin's Bayesian bootstrap over clusters. One imagined row of each kind (a hit, a miss and so on) joins the real
 * ones, so that a few rows in perfect agreement do not give an interval of no width.
 */
function drawFigures(rows: readonly Row[], clusters: number) {
  const imagined = (accepted: boolean, cluster: number): Row[] =>
    [true, false].map((right, index) => ({
      value: accepted ? Infinity : -Infinity,
      right,
      cluster: cluster + index,
      accepted,
    }));
  const padded = [...imagined(false, clusters), ...rows, ...imagined(true, clusters + 2)];
  const random = seededRandom(1);
  const weights = new Float64Array(clusters + 4);
  return Array.from({ length: Math.max(200, Math.min(DRAWS, MOST_STEPS / rows.length)) }, () => {
    for (let cluster = 0; cluster < weights.length; cluster++) weights[cluster] = -Math.log(1 - random());
    return figuresOf(padded, weights);
  });
}

/** By cluster. Each fold gets its share of right answers, whatever the order of the file. */
function foldsOf(rows: readonly Row[]): Map<number, number> {
  const shares = Array.from(
    groupBy(rows, ({ cluster }) => cluster),
    ([cluster, own]) => ({ cluster, right: mean(own.map(({ right }) => Number(right))) }),
  );
  shares.sort((a, b) => a.right - b.right || a.cluster - b.cluster);
  return new Map(shares.map(({ cluster }, place) => [cluster, place % FOLDS]));
}

/**
 * How well a metric agrees with people, or nothing unless they marked some answers right and some wrong.
 *
 * Without a `threshold`, one is fitted. Fitted to the rows that it is then measured on, it would flatter the metric,
 * so each tenth of the clusters is called by the threshold that suits the other nine.
 */
export function agreementOf(labelled: readonly Labelled[], threshold?: number): Agreement | undefined {
  if (labelled.every(({ right }) => right) || labelled.every(({ right }) => !right)) return undefined;
  const numbers = new Map([...new Set(labelled.map(({ cluster }) => cluster))].map((name, index) => [name, index]));
  const clusters = numbers.size > 1 ? numbers.size : labelled.length;
  const rows = labelled
    .map(({ value, right, cluster }, index): Row => {
      return { value, right, cluster: numbers.size > 1 ? (numbers.get(cluster) as number) : index, accepted: false };
    })
    .sort((a, b) => a.value - b.value);
  const foldOf = foldsOf(rows);
  const thresholds = Array.from(
    { length: FOLDS },
    (_, fold) => threshold ?? bestThreshold(rows.filter(({ cluster }) => foldOf.get(cluster) !== fold)),
  );
  for (const row of rows) row.accepted = row.value >= itemAt(thresholds, foldOf.get(row.cluster) ?? 0);

  const figures = figuresOf(rows, new Float64Array(clusters).fill(1));
  const draws = drawFigures(rows, clusters);
  const estimate = (name: keyof typeof figures): Estimate => {
    const drawn = Float64Array.from(draws, (draw) => draw[name]).sort();
    const quantile = (share: number) => itemAt(drawn, Math.floor(share * drawn.length));
    const value = figures[name];
    return { value, low: Math.min(value, quantile(0.025)), high: Math.max(value, quantile(0.975)), n: rows.length };
  };
  return {
    accuracy: estimate("accuracy"),
    kappa: estimate("kappa"),
    auc: estimate("auc"),
    threshold: threshold ?? bestThreshold(rows),
  };
}
