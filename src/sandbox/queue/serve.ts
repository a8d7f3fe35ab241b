import { Attendance, type Machine } from "./attendance.js";
import { connect } from "./connection.js";
import { currentCalls, removeIfOver } from "./keys.js";
import { BEAT_MS, LOOK_MS, pause, QUICK_LOOK_MS, unlessAborted } from "./timing.js";

/** Works for every run on the queue that this machine fits, until the signal aborts. */
export async function serveQueue(address: string, machine: Machine, signal: AbortSignal): Promise<void> {
  const { name, cores, observer } = machine;
  const connection = await connect(address, (redis) => removeIfOver(redis, name), { observer, signal });
  const attendances = new Map<string, Attendance>();
  const leaving = new Set<Promise<void>>();
  let lastCallAtMs = 0;

  function follow(calls: ReadonlyMap<string, string>): void {
    for (const [run, attendance] of attendances) {
      if (calls.has(run)) continue;
      attendances.delete(run);
      const left: Promise<void> = attendance.leave().finally(() => leaving.delete(left));
      leaving.add(left);
    }
    for (const [run, call] of calls) {
      if (!attendances.has(run)) lastCallAtMs = performance.now();
      const attendance = attendances.get(run) ?? new Attendance(connection, machine, run, call);
      attendances.set(run, attendance);
      attendance.hear(call);
    }
  }

  observer?.notice?.(`Worker ${name} is ready on ${connection.address.shown}, and tests ${cores} at once.`);
  try {
    while (!signal.aborted) {
      const calls = await unlessAborted(currentCalls(connection.redis).catch(connection.complain), signal);
      if (calls) follow(calls);
      await pause(performance.now() - lastCallAtMs < BEAT_MS ? QUICK_LOOK_MS : LOOK_MS, signal);
    }
  } finally {
    follow(new Map());
    await Promise.all(leaving);
    connection.redis.endAll();
  }
}
