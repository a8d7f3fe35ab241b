import { freePort } from "./server.js";
import { watched } from "./watched.js";

/** A real server on loopback: `$REDIS_SERVER`, or the PATH's. It keeps nothing unless `settings` say so. */
export async function startRedis(folder: string, settings: string[] = []) {
  const port = await freePort();
  const args = ["--bind", "127.0.0.1", "--port", `${port}`, "--dir", folder, "--save", "", ...settings];
  async function launch() {
    const launched = watched(process.env.REDIS_SERVER ?? "redis-server", args);
    await launched.says(/Ready to accept/);
    return launched;
  }
  let server = await launch();
  return {
    port,
    url: `redis://127.0.0.1:${port}`,
    pid: () => server.pid,
    stop: () => server.stop("SIGKILL"),
    async startAgain() {
      server = await launch();
    },
  };
}
