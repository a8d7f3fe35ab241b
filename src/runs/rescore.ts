import { usageError } from "../core/errors.js";
import { checkOptions, flagsGiven, pick } from "../core/options.js";
import type { Summary } from "../core/summary.js";
import { loadDotEnv } from "../files/dot-env.js";
import type { RescoreOptions } from "../kinds/kind.js";
import { PATH_OPTIONS, RESCORE_OPTIONS, SCORING_OPTIONS } from "../kinds/options.js";
import { kindOfRun } from "../kinds/registry.js";
import { withResources } from "../runner/complete.js";
import { checkRowsFile } from "../runner/rows-file.js";
import { filesOf, followProject } from "../runner/run-paths.js";
import { openRun } from "../store/catalog.js";

/** They change no score, so a script may pass them for any kind of run. */
const HARMLESS = pick(SCORING_OPTIONS, "workers", "sandbox");

/** Scores a run's stored outputs again, as a new run. Nothing is asked for again, and the earlier run stays as it is. */
export function rescoreRun(name: string, options: RescoreOptions = {}): Promise<Summary> {
  return withResources(async (own) => {
    await loadDotEnv();
    checkOptions(RESCORE_OPTIONS, options);
    const run = own(openRun(name));
    const { id, kind } = run.header;
    const { rescore, ...paths } = await kindOfRun(run);
    if (!rescore) throw usageError(`Run ${id} is a ${kind} run, which has no scores to give again.`);
    const [stray] = flagsGiven(SCORING_OPTIONS, options, { ...rescore.takes, ...HARMLESS });
    if (stray) throw usageError(`${stray} does not apply to ${id}, which is a ${kind} run.`);
    if (run.trials.every(({ output }) => output === undefined)) {
      throw usageError(`Run ${id} has no outputs yet. "fairmark resume ${id}" asks for them.`);
    }
    if (options.out !== undefined) await checkRowsFile(options.out, filesOf(run, options.out));
    followProject(run, paths, PATH_OPTIONS);
    return rescore.start(run, { ...options, encoding: options.encoding ?? run.header.encoding });
  });
}
