import { stat } from "node:fs/promises";
import { parseEnv } from "node:util";
import { readText } from "./read.js";

/** Adds the variables of `./.env` that the environment does not set itself. */
export async function loadDotEnv(): Promise<void> {
  // `.env` is also a common name for a Python virtual environment.
  if (!(await stat(".env").catch(() => undefined))?.isFile()) return;
  for (const [name, value] of Object.entries(parseEnv(await readText(".env")))) process.env[name] ??= value;
}
