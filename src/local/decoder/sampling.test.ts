import { expect, test } from "vitest";
import { createSampler, type Sampling } from "./sampling.js";

const PROBABILITIES = Float32Array.of(0.05, 0.4, 0.15, 0.3, 0.1);
const DRAWS = 20_000;

test.each<[Partial<Sampling>, number[]]>([
  [{}, [0.05, 0.4, 0.15, 0.3, 0.1]],
  [{ temperature: 0 }, [0, 1, 0, 0, 0]],
  // The token that takes the sum past top-p is kept, as in transformers.
  [{ topP: 0.75 }, [0, 0.4, 0.15, 0.3, 0]],
  [{ topP: 0.5 }, [0, 0.4, 0, 0.3, 0]],
  [{ topP: 0 }, [0, 1, 0, 0, 0]],
  [{ topK: 4 }, [0, 0.4, 0.15, 0.3, 0.1]],
  [{ topK: 99 }, [0.05, 0.4, 0.15, 0.3, 0.1]],
  // Top-p is a share of what top-k leaves.
  [{ topK: 3, topP: 0.75 }, [0, 0.4, 0, 0.3, 0]],
])("%j draws in the proportions %j", (settings, weights) => {
  const pick = createSampler({ temperature: 1, topP: 1, seed: 7, ...settings });
  const drawn = Array.from({ length: DRAWS }, () => pick(PROBABILITIES));
  const total = weights.reduce((a, b) => a + b);
  for (const [token, weight] of weights.entries()) {
    const share = drawn.filter((other) => other === token).length / DRAWS;
    expect(Math.abs(share - weight / total)).toBeLessThanOrEqual(weight > 0 ? 0.012 : 0);
  }
});

test("an output that is not a number is a fault, not token 0", () => {
  const pick = createSampler({ temperature: 0, topP: 1, seed: 1 });
  expect(() => pick(new Float32Array(4).fill(Number.NaN))).toThrow(/not a number/);
});
