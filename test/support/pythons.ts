import { execFileSync, spawnSync } from "node:child_process";
import { scratchFolder } from "./files.js";

/** `TEST_PYTHONS` names more interpreters, with commas between them. CI names the oldest and the newest. */
export const TEST_PYTHONS = ["python3", ...(process.env.TEST_PYTHONS?.split(",") ?? [])];

export const hasModule = (python: string, name: string): boolean =>
  spawnSync(python, ["-c", `from importlib.util import find_spec; assert find_spec("${name}")`]).status === 0;

/** The folder of a virtual environment with no packages. */
export function emptyPython(): string {
  const folder = scratchFolder();
  execFileSync("python3", ["-m", "venv", "--without-pip", folder]);
  return folder;
}
