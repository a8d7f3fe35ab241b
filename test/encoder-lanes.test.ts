// Lanes are worker threads, which start only from the built package.

import { availableParallelism } from "node:os";
import { pathToFileURL } from "node:url";
import { describe, expect, it } from "vitest";
import { packagePath } from "../src/files/places.js";
import { start } from "./support/command.js";
import { tinyEncoder } from "./support/tiny-encoder.js";

/** Runs `program` with two encoders: `alone`, and `inLanes`, which was told to expect much work. */
function run(program: string) {
  const prelude = `
    import { openCheckpoint } from "${pathToFileURL(packagePath("dist", "local", "checkpoint.js"))}";
    import { openEncoder } from "${pathToFileURL(packagePath("dist", "local", "encoder", "encoder.js"))}";
    const checkpoint = await openCheckpoint(process.argv[1]);
    const [alone, inLanes] = [await openEncoder(checkpoint, {}), await openEncoder(checkpoint, {})];
    await inLanes.start(1e12);
    const sequences = Array.from({ length: 200 }, (_, row) => ({ ids: Array(2 + (row % 29)).fill(row % 20) }));
    const encode = (encoder, given = sequences) => encoder.encode(given, (rows) => rows.at(-1));`;
  return start(process.execPath, ["--input-type=module", "--eval", prelude + program, tinyEncoder()]).ended;
}

describe.skipIf(availableParallelism() < 2)("an encoder's lanes", () => {
  it("give the same vectors, outlive an error, and let the process end unclosed", async () => {
    const { status, stdout } = await run(`
      const failure = await encode(inLanes, [{ ids: [99999] }]).catch((error) => error.kind);
      const [expected, ...found] = await Promise.all([encode(alone), encode(inLanes), encode(inLanes)]);
      console.log(JSON.stringify({ failure, expected, found, workers: process.report.getReport().workers.length }));`);
    const { failure, expected, found, workers } = JSON.parse(stdout);
    expect({ status, failure }).toEqual({ status: 0, failure: "fault" });
    expect(workers).toBeGreaterThan(1);
    const near = expected.map((value: number) => expect.closeTo(value, 4));
    expect(found).toEqual([near, near]);
  });

  it("let the process exit with its own status while they compute", async () => {
    const ended = await run(`
      setTimeout(() => process.exit(7), 100);
      for (;;) await encode(inLanes);`);
    expect(ended).toMatchObject({ status: 7, stderr: "" });
  });
});
