import { fault } from "../../core/errors.js";
import { seededRandom } from "../../core/random.js";

export interface Sampling {
  /** Zero is greedy. The probabilities already have it applied. */
  temperature: number;
  topP: number;
  topK?: number;
  seed: number;
}

function likeliest(probabilities: Float32Array): number {
  let best = 0;
  let highest = 0;
  for (let token = 0; token < probabilities.length; token++) {
    const probability = probabilities[token] as number;
    if (probability <= highest) continue;
    best = token;
    highest = probability;
  }
  return best;
}

function massAbove(probabilities: Float32Array, floor: number): number {
  let mass = 0;
  for (let token = 0; token < probabilities.length; token++) {
    const probability = probabilities[token] as number;
    if (probability > floor) mass += probability;
  }
  return mass;
}

/** The token at which the running sum of the probabilities above `floor` passes `point`. */
function tokenAt(probabilities: Float32Array, floor: number, point: number): number {
  let mass = 0;
  for (let token = 0; token < probabilities.length; token++) {
    const probability = probabilities[token] as number;
    if (probability <= floor) continue;
    mass += probability;
    if (mass > point) return token;
  }
  return likeliest(probabilities);
}

/** The highest probability that is below the `count` highest. */
function floorOfTop(probabilities: Float32Array, count: number): number {
  // No more than `count` tokens can each hold over 1 / count, so widen from there, and sort only those.
  for (let bound = 1 / count; bound > 1e-45; bound /= 1000) {
    const sorted = probabilities.filter((probability) => probability > bound).sort();
    const least = sorted.at(-count);
    if (least !== undefined) return sorted.findLast((probability) => probability < least) ?? bound;
  }
  return 0;
}

/**
 * Picks tokens from a random stream of its own. Top-p needs no sort: a token is drawn, and kept if the likelier ones
 * hold less than top-p. Otherwise the draw is repeated among those, which leaves the odds within the nucleus as they were.
 */
export function createSampler({ temperature, topP, topK, seed }: Sampling): (probabilities: Float32Array) => number {
  const random = seededRandom(seed);
  return (probabilities) => {
    // One logit that is not a number spoils the whole softmax.
    if (Number.isNaN(probabilities[0])) throw fault("The model's output is not a number. Its weights may be damaged.");
    if (temperature === 0) return likeliest(probabilities);
    let floor = topK ? floorOfTop(probabilities, topK) : 0;
    let mass = topK ? massAbove(probabilities, floor) : 1;
    const nucleus = topP * mass;
    for (;;) {
      const token = tokenAt(probabilities, floor, random() * mass);
      floor = probabilities[token] as number;
      if (mass - floor < nucleus) return token;
      mass = massAbove(probabilities, floor);
      if (mass < nucleus || mass === 0) return token;
    }
  };
}
