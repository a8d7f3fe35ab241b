import { FairmarkError } from "../core/errors.js";
import { cachePath, homeFolder } from "../files/places.js";
import { openSandbox, type SandboxOptions } from "../sandbox/open.js";
import { PROBES, probe } from "../sandbox/self-check.js";
import { packageVersion } from "../store/catalog.js";
import { withResources } from "./complete.js";

export interface Checkup {
  ok: boolean;
  /** Versions and places. */
  facts: Record<string, string>;
  checks: { claim: string; holds: boolean; advice?: string }[];
}

/** Proves the sandbox on this machine, its limits included. */
export function doctor(options: Pick<SandboxOptions, "python" | "signal"> = {}): Promise<Checkup> {
  return withResources(async (own) => {
    const facts = { fairmark: packageVersion(), node: process.versions.node, runs: homeFolder(), cache: cachePath() };
    try {
      const sandbox = own(await openSandbox(options));
      const checks = [...sandbox.findings, ...(await probe(sandbox, PROBES.limits))];
      const found = { python: `${sandbox.python.version} (${sandbox.python.path})`, sandbox: sandbox.isolation };
      return { ok: checks.every(({ holds }) => holds), facts: { ...facts, ...found }, checks };
    } catch (error) {
      if (!(error instanceof FairmarkError)) throw error;
      return { ok: false, facts, checks: [{ claim: "the sandbox starts", holds: false, advice: error.message }] };
    }
  });
}
