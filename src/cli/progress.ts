import cliProgress from "cli-progress";
import type { Observer } from "../core/progress.js";
import { printable } from "../report/terminal.js";

const LOG_INTERVAL_MS = 10_000;

export interface Display extends Observer {
  close(): void;
}

const amount = (done: number, total: number, unit?: "bytes") =>
  unit ? `${Math.round(done / 1e6)}/${Math.round(total / 1e6)} MB` : `${done}/${total}`;

function bars(): Display {
  const format = "{bar} {stage} {amount}, {duration_formatted}";
  // `linewrap` keeps the library from switching off the terminal's wrapping, which a killed process could not undo.
  const group = new cliProgress.MultiBar({ format, barsize: 24, linewrap: true }, cliProgress.Presets.shades_classic);
  const shown = new Map<string, cliProgress.SingleBar>();
  return {
    progress(stage, done, total, unit) {
      const payload = { stage: printable(stage), amount: amount(done, total, unit) };
      const bar = shown.get(stage) ?? group.create(total, done, payload);
      shown.set(stage, bar);
      bar.setTotal(total);
      bar.update(done, payload);
      if (done >= total) bar.stop();
    },
    notice(message) {
      if (shown.size === 0) return void process.stderr.write(`${printable(message)}\n`);
      group.log(`${printable(message)}\n`);
      group.update();
    },
    close() {
      if (shown.size > 0) group.stop();
    },
  };
}

/** For a file or a CI log: a line now and then, and one when a stage ends. */
function lines(): Display {
  const lastShown = new Map<string, number>();
  const notice = (message: string) => void process.stderr.write(`${printable(message)}\n`);
  return {
    progress(stage, done, total, unit) {
      const now = performance.now();
      if (!lastShown.has(stage)) lastShown.set(stage, now);
      if (done < total && now - (lastShown.get(stage) ?? now) < LOG_INTERVAL_MS) return;
      lastShown.set(stage, now);
      notice(`${stage} ${amount(done, total, unit)}`);
    },
    notice,
    close() {},
  };
}

export const openDisplay = (): Display => (process.stderr.isTTY ? bars() : lines());
