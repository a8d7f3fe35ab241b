import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { itemAt } from "../../src/core/collections.js";
import { openHubModel } from "../../src/local/hub.js";
import { start } from "./command.js";
import { scratchFolder } from "./files.js";
import { freePort } from "./server.js";

const OLLAMA = process.env.OLLAMA ?? "ollama";
const LLAMA_SERVER = process.env.LLAMA_SERVER ?? "llama-server";
const ONE_THREAD = { OMP_NUM_THREADS: "1", MKL_NUM_THREADS: "1" };

export async function startServer(program: string, args: string[], readyUrl: string, env?: NodeJS.ProcessEnv) {
  const { child, ended } = start(program, args, { env });
  const failed = ended.then(({ stderr }) => Promise.reject(new Error(`${program} ended:\n${stderr.slice(-2000)}`)));
  while (!(await fetch(readyUrl).catch(() => undefined))?.ok) await Promise.race([failed, sleep(100)]);
  return async function stop() {
    failed.catch(() => undefined);
    child.kill();
    await ended;
  };
}

export async function startLlamaServer(port: number, args: string[]) {
  const url = `http://127.0.0.1:${port}`;
  const shared = ["--host", "127.0.0.1", "--port", String(port), "--no-warmup", "--threads", "1"];
  return { url: `${url}/v1`, stop: await startServer(LLAMA_SERVER, [...shared, ...args], `${url}/health`, ONE_THREAD) };
}

const MODEL_FILES = [
  "config.json",
  "model.safetensors",
  "tokenizer.json",
  "tokenizer_config.json",
  "special_tokens_map.json",
];

/** An Ollama of its own, with no models yet. It also converts hub models to GGUF, which llama.cpp's package cannot. */
export async function startOllama() {
  const host = `127.0.0.1:${await freePort()}`;
  const home = scratchFolder();
  const env = { OLLAMA_HOST: host, HOME: home, OLLAMA_MODELS: join(home, "models"), OLLAMA_NO_CLOUD: "1" };
  const stop = await startServer(OLLAMA, ["serve"], `http://${host}`, env);

  async function run(...args: string[]): Promise<string> {
    const { status, stdout, stderr } = await start(OLLAMA, args, { env }).ended;
    if (status !== 0) throw new Error(`ollama ${args.join(" ")} failed:\n${stderr.slice(-2000)}`);
    return stdout;
  }

  async function create(name: string, modelfile: string) {
    const path = join(scratchFolder(), "Modelfile");
    writeFileSync(path, modelfile);
    await run("create", name, "--file", path);
  }

  /** Returns the path of the GGUF file. */
  async function importFromHub(name: string, hubName: string): Promise<string> {
    const files = await openHubModel(hubName);
    const folder = scratchFolder();
    for (const file of MODEL_FILES.filter((wanted) => files.has(wanted))) {
      copyFileSync(await files.path(file), join(folder, file));
    }
    if (files.has("modules.json")) {
      // Ollama needs an encoder's pooling settings but imports no subfolder, so they join the model's own.
      const parts = [await files.path("config.json"), await files.path("1_Pooling/config.json")];
      const config = Object.assign({}, ...parts.map((path) => JSON.parse(readFileSync(path, "utf8"))));
      writeFileSync(join(folder, "config.json"), JSON.stringify(config));
      writeFileSync(join(folder, "modules.json"), '[{"path": ".", "type": "sentence_transformers.models.Pooling"}]');
    }
    await create(name, `FROM ${folder}\n`);
    return itemAt(/^FROM (.+)$/m.exec(await run("show", name, "--modelfile")) ?? [], 1);
  }

  return { host, create, importFromHub, stop };
}
