import fc from "fast-check";
import { beforeEach, expect, test, vi } from "vitest";
import { itemAt } from "../../core/collections.js";
import { Backlog, type Batch } from "./backlog.js";
import type { Report } from "./messages.js";

const job = (program: string) => ({ program, tests: "", timeoutSeconds: 1 });
const programs = (count: number) => Array.from({ length: count }, (_, index) => `${index}`);

/** Each result names its job, so one that reached another job would show. */
const reportOn = ({ jobs }: Batch): Report => ({
  worker: "one",
  results: jobs.map(({ program }) => ({ outcome: "exception", message: program })),
});

beforeEach(() => void vi.useFakeTimers({ toFake: ["performance"] }));

test("with very many cores, batches grow with the pace of the results", () => {
  const backlog = new Backlog();
  for (const program of programs(2000)) void backlog.add(job(program));
  const sizes = [1, 2].map(() => {
    const batches = Array.from({ length: 5 }, () => backlog.take(1000)).flat();
    for (const batch of batches) {
      vi.advanceTimersByTime(1);
      backlog.settle(batch.id, reportOn(batch));
    }
    return batches[0]?.jobs.length;
  });
  expect(sizes).toEqual([1, 20]);
});

test("a long run goes out in a few large batches at a time, and its end in small ones", () => {
  const backlog = new Backlog();
  for (const program of programs(10_000)) void backlog.add(job(program));
  let batches = backlog.take(2);
  expect(batches.map(({ jobs }) => jobs.length)).toEqual(Array(8).fill(128));
  expect(backlog.take(2)).toEqual([]);
  for (let next = batches; next.length > 0; next = backlog.take(2)) {
    batches = next;
    for (const batch of batches) backlog.settle(batch.id, reportOn(batch));
  }
  expect(batches.at(-1)?.jobs).toHaveLength(1);
});

test("each job gets its own result, whatever is lost, handed back, late or repeated", async () => {
  const mishap = fc.tuple(fc.constantFrom("lost", "half", "reported"), fc.nat());
  await fc.assert(
    fc.asyncProperty(fc.array(mishap, { maxLength: 60 }), async (mishaps) => {
      const backlog = new Backlog();
      const executions = programs(100).map((program) => backlog.add(job(program)));
      const sent: Batch[] = [];
      for (const [kind, pick] of mishaps) {
        sent.push(...backlog.take(1));
        const batch = itemAt(sent, pick % sent.length);
        const { results } = reportOn(batch);
        const given = results.map((result, index) => (kind === "half" && index % 2 === 0 ? null : result));
        if (kind === "lost") backlog.resend(batch.id);
        else backlog.settle(batch.id, { worker: "one", results: given });
      }
      for (const batch of sent) {
        backlog.settle(batch.id, reportOn(batch));
        sent.push(...backlog.take(1));
      }
      for (let next = backlog.take(1); next.length > 0; next = backlog.take(1)) {
        for (const batch of next) backlog.settle(batch.id, reportOn(batch));
      }
      expect((await Promise.all(executions)).map(({ message }) => message)).toEqual(programs(100));
    }),
  );
});

test("a job that kills every worker, with all else that the worker holds, is the only fault", async () => {
  const backlog = new Backlog();
  const executions = Promise.allSettled(programs(500).map((program) => backlog.add(job(program))));
  let deaths = 0;
  for (let held = backlog.take(1); held.length > 0; held = backlog.take(1)) {
    const dies = held.some(({ jobs }) => jobs.some(({ program }) => program === "7"));
    if (dies) deaths++;
    for (const batch of held) {
      if (dies) backlog.fail(batch.id, "its worker died");
      else backlog.settle(batch.id, reportOn(batch));
    }
  }
  const faults = (await executions).flatMap((each, index) =>
    each.status === "rejected" ? [[index, each.reason]] : [],
  );
  expect(faults).toMatchObject([[7, { kind: "fault", message: expect.stringContaining("its worker died") }]]);
  expect(deaths).toBe(4);
});

test("a report of the wrong length settles nothing", () => {
  const backlog = new Backlog();
  void backlog.add(job("a"));
  const { id } = itemAt(backlog.take(1), 0);
  expect(backlog.settle(id, { worker: "one", results: [{ outcome: "passed" }, { outcome: "passed" }] })).toBe(false);
  expect(backlog.take(1)).toMatchObject([{ jobs: [job("a")] }]);
});
