import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { cp, mkdir, mkdtemp, readFile, rename, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import type * as Runtime from "onnxruntime-node";
import { messageOf, usageError } from "../core/errors.js";
import { sha256 } from "../core/hash.js";
import type { Observer } from "../core/progress.js";
import { cachePath, packagePath } from "../files/places.js";

const PACKAGE = "onnxruntime-node";

export interface EngineSettings {
  /** Keeps an encoder off the main thread, which has calls to make meanwhile. */
  inBackground?: boolean;
  /** `cpu`, the default, or one of the engine's GPU providers. */
  device?: string;
  /** The default is one for each core. */
  threads?: number;
  observer?: Observer;
}

type Numbers = Float32Array | Int32Array | BigInt64Array;

/** Its element type is that of `data`. The engine reads it in place. */
export interface Input {
  data: Numbers;
  shape: readonly number[];
}

export interface Session {
  /** Holds the thread while it computes, so keep each call short. It gives the event loop a turn first. */
  run(inputs: Record<string, Input>): Promise<Record<string, { data: Float32Array; shape: readonly number[] }>>;
  close(): Promise<void>;
}

const wantedVersion = (): string =>
  JSON.parse(readFileSync(packagePath("assets", "engine", "manifest.json"), "utf8")).dependencies[PACKAGE];

/** Installs the engine in the cache from the lock file that ships with the package, and returns the folder. */
async function fetchEngine(observer?: Observer): Promise<string> {
  const assets = packagePath("assets", "engine");
  // Packers leave out or rewrite files with the usual names.
  const lock = join(assets, "lock.json");
  const folder = cachePath("engine", sha256(await readFile(lock)).slice(0, 16));
  if (existsSync(folder)) return folder;
  observer?.notice?.(`Fetching ${PACKAGE}, which runs local models (300 MB, once).`);
  await mkdir(dirname(folder), { recursive: true });
  const partial = await mkdtemp(`${folder}.partial-`);
  try {
    await cp(join(assets, "manifest.json"), join(partial, "package.json"));
    await cp(lock, join(partial, "package-lock.json"));
    const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--global=false", "--prefix=.", "--loglevel=error"];
    await promisify(execFile)("npm", ["ci", ...flags], { cwd: partial, shell: process.platform === "win32" });
    await rename(partial, folder);
  } catch (error) {
    // Another process may have finished first.
    if (existsSync(folder)) return folder;
    const advice = `Install it beside fairmark with "npm install --ignore-scripts ${PACKAGE}@${wantedVersion()}".`;
    throw usageError(`Local models need ${PACKAGE}, and npm could not fetch it. ${advice}\n${messageOf(error)}`, error);
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
  return folder;
}

/** Another minor version, which the user's project may hold for its own reasons, lacks operators and options. */
function isSuitable(require: NodeJS.Require): boolean {
  const minorOf = (version: string) => /\d+\.\d+/.exec(version)?.[0];
  try {
    return minorOf(require(`${PACKAGE}/package.json`).version) === minorOf(wantedVersion());
  } catch {
    return false;
  }
}

async function loadEngine(observer?: Observer): Promise<typeof Runtime> {
  process.env.ORT_DISABLE_TELEMETRY = "1";
  const here = createRequire(import.meta.url);
  const require = isSuitable(here) ? here : createRequire(join(await fetchEngine(observer), "package.json"));
  try {
    const runtime: typeof Runtime = require(PACKAGE);
    // It would print its errors as well as throw them.
    runtime.env.logLevel = "fatal";
    return runtime;
  } catch (error) {
    const platform = `${process.platform} ${process.arch}`;
    const advice = "Serve the model with ollama: or remote: instead.";
    throw usageError(`${PACKAGE} does not load on this machine (${platform}). ${advice}\n${messageOf(error)}`, error);
  }
}

let engine: Promise<typeof Runtime> | undefined;

/** The engine, fetched if it is not installed. Fails if it has no such device. */
export async function openEngine({ device = "cpu", observer }: EngineSettings): Promise<typeof Runtime> {
  engine ??= loadEngine(observer).catch((error) => {
    engine = undefined;
    throw error;
  });
  const runtime = await engine;
  const devices = runtime.listSupportedBackends().map(({ name }) => name);
  if (devices.includes(device)) return runtime;
  throw usageError(`There is no device "${device}". On this platform --device takes: ${devices.join(", ")}.`);
}

/** Starts an ONNX model whose external weights are in `weightsFolder`, on every core or on the device. */
export async function startSession(
  model: Uint8Array,
  weightsFolder: string,
  settings: EngineSettings,
): Promise<Session> {
  const { device = "cpu" } = settings;
  const { InferenceSession, Tensor } = await openEngine(settings);
  const session = await InferenceSession.create(model, {
    executionProviders: [device],
    intraOpNumThreads: settings.threads ?? availableParallelism(),
    // Memory is planned for each new set of shapes, and ours seldom repeat.
    enableMemPattern: false,
    logSeverityLevel: 4,
    extra: {
      session: {
        model_external_initializers_file_folder_path: weightsFolder,
        // Between calls the cores belong to the sandbox.
        force_spinning_stop: "1",
        prepack: { enable_parallel: "1" },
      },
    },
  }).catch((error) => {
    if (device === "cpu") throw error;
    const needs = device === "cuda" ? ` It needs CUDA, cuDNN and the files that ${PACKAGE}'s install script adds.` : "";
    const advice = "Leave out --device to use the CPU.";
    throw usageError(`The device "${device}" cannot be used here.${needs} ${advice}\n${messageOf(error)}`, error);
  });
  return {
    async run(inputs) {
      const feeds = Object.entries(inputs).map(([name, { data, shape }]) => [name, new Tensor(data, shape)]);
      const outputs = Object.entries(await session.run(Object.fromEntries(feeds)));
      return Object.fromEntries(
        outputs.map(([name, { data, dims }]) => [name, { data: data as Float32Array, shape: dims }]),
      );
    },
    close: () => session.release(),
  };
}
