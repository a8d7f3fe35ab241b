import { expect, test } from "vitest";
import { deriveSeed } from "../../src/core/hash.js";
import { seededRandom } from "../../src/core/random.js";
import { killAndResume, type Moment } from "../faults/killing.js";
import { KINDS, openScenario } from "../faults/scenario.js";

const RUNS = 4;
const STEPS_OF_CREATION = ["page_size", "CREATE TABLE run", "INTO cases", "INTO run "];

test.each(KINDS)("%s ends as a clean run does after kill -9 at 20 random moments", async (kind) => {
  const scenario = await openScenario(kind);
  const { durationMs, calls } = scenario.clean;
  const random = seededRandom(deriveSeed(kind));
  const duringCalls = () => ({ request: Math.floor((random() * calls) / 6), afterMs: random() * 5 });
  let kills = 0;
  for (let run = 0; run < RUNS; run++) {
    const moments: Moment[] = [
      { afterMs: (random() * durationMs) / 4 },
      { step: STEPS_OF_CREATION[run] as string },
      duringCalls(),
      duringCalls(),
      run % 2 === 0 ? duringCalls() : { step: "rename to OUT" },
      // It may come too late, so it is one more than the twenty.
      { afterMs: random() * durationMs },
    ];
    kills += await killAndResume(scenario, moments);
  }
  expect(kills).toBeGreaterThanOrEqual(20);
});
