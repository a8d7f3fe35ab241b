import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, usageError } from "../core/errors.js";
import { digestOf } from "../core/hash.js";
import type { Observer } from "../core/progress.js";
import { cachePath } from "../files/places.js";
import { findPython } from "./interpreter.js";
import { tidyAfterKill } from "./janitor.js";
import { type Printed, runTool } from "./tool.js";

const folderOf = (packages: readonly string[]) => cachePath("python", digestOf(packages).slice(0, 12));
/** Written last, so that a cut-off installation is not taken for a whole one. */
const stampOf = (packages: readonly string[]) => join(folderOf(packages), "installed.txt");

/** The interpreter of the cached virtual environment that holds `packages`, if it has been installed. */
export function installedPython(packages: readonly string[]): string | undefined {
  const python = join(folderOf(packages), "bin", "python");
  return existsSync(stampOf(packages)) && existsSync(python) ? python : undefined;
}

export async function installPackages(
  packages: readonly string[],
  options: { python?: string; observer?: Observer; signal?: AbortSignal },
): Promise<void> {
  if (installedPython(packages)) return;
  const folder = folderOf(packages);
  const { path } = await findPython(options.python);
  const run = (program: string, args: string[]) => runTool(program, args, { signal: options.signal });
  options.observer?.notice?.(`Installing ${packages.join(", ")} into ${folder}`);
  const release = tidyAfterKill({ path: folder });
  try {
    await run(path, ["-m", "venv", "--clear", folder]);
    await run(join(folder, "bin", "python"), ["-m", "pip", "install", "--quiet", ...packages]);
    await writeFile(stampOf(packages), `${packages.join("\n")}\n`);
  } catch (error) {
    await rm(folder, { recursive: true, force: true });
    const { stdout = "", stderr = "" } = error as Partial<Printed>;
    throw usageError(`The installation failed: ${messageOf(error)}.\n${stderr}${stdout}`, error);
  } finally {
    release();
  }
}
