import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fairmark } from "../support/command.js";
import { scratchFolder } from "../support/files.js";
import { problemsFile, rowsFile } from "../support/problems.js";
import { queueFor } from "../support/queue.js";
import { freePort } from "../support/server.js";

const ADD = ["code", problemsFile(1), "--samples", rowsFile([{ task_id: "add/1", completion: "    return x + 1" }])];
const PASSWORD = "hush@/#%:hush";
const ENCODED = encodeURIComponent(PASSWORD);

/** A certificate for 127.0.0.1, from an authority that is made here. */
function certificates() {
  const folder = scratchFolder();
  const request = (name: string, further: string[]) => {
    const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
    const args = ["req", "-x509", ...key, "-out", `${name}.pem`, "-subj", `/CN=${name}`, ...further];
    execFileSync("openssl", args, { cwd: folder, stdio: "ignore" });
  };
  request("authority", []);
  request("server", ["-CA", "authority.pem", "-CAkey", "authority.key", "-addext", "subjectAltName=IP:127.0.0.1"]);
  return (name: string) => join(folder, name);
}

describe.concurrent("the queue's address", () => {
  test("takes TLS, a user, a password and a database, and the password is neither printed nor stored", async (context) => {
    const [file, port] = [certificates(), await freePort()];
    const queue = await queueFor(context, [
      ...["--tls-port", `${port}`, "--tls-auth-clients", "no"],
      ...["--tls-cert-file", file("server.pem"), "--tls-key-file", file("server.key")],
      ...["--user", "default", "off"],
      ...["--user", "alice", "on", `>${PASSWORD}`, "~fairmark:*", "+@all", "-@dangerous", "+info"],
    ]);
    const env = { NODE_EXTRA_CA_CERTS: file("authority.pem"), FAIRMARK_HOME: scratchFolder() };
    const withPassword = { ...env, FAIRMARK_QUEUE_PASSWORD: PASSWORD };
    const worker = await queue.startWorker(["--queue", `rediss://alice@127.0.0.1:${port}/3`], withPassword);
    const address = `rediss://alice:${ENCODED}@127.0.0.1:${port}/3`;

    const first = await fairmark([...ADD, "--queue", address], { env });
    const [untrusted, unknown, again, shown] = await Promise.all([
      fairmark([...ADD, "--queue", address]),
      fairmark(["rescore", "latest"], { env }),
      fairmark(["rescore", "latest"], { env: withPassword }),
      fairmark(["show", "latest", "--json"], { env }),
    ]);
    expect([first, untrusted, unknown, again].map(({ status }) => status)).toEqual([0, 2, 2, 0]);
    expect(untrusted.stderr).toContain("NODE_EXTRA_CA_CERTS");
    expect(unknown.stderr).toContain("FAIRMARK_QUEUE_PASSWORD");
    expect(shown.stdout).toContain(`rediss://alice@127.0.0.1:${port}/3`);
    const runs = join(env.FAIRMARK_HOME, "runs");
    const stored = readdirSync(runs).map((name) => readFileSync(join(runs, name), "latin1"));
    expect(JSON.stringify([first, untrusted, unknown, again, shown, await worker.stop(), stored])).not.toContain(
      "hush",
    );
  });

  test("that is wrong ends the command at once", async (context) => {
    const { port } = await queueFor(context, ["--requirepass", PASSWORD]);
    const cases = [
      [ADD, `redis://:hush@127.0.0.1:${port}`, /WRONGPASS.*Give the right password/],
      [["worker"], `redis://127.0.0.1:${port}`, /NOAUTH.*Give the right password/],
      [ADD, `redis://:${ENCODED}@127.0.0.1:${port}/99`, /DB index is out of range/],
      [ADD, `redis://:${ENCODED}@127.0.0.1:${await freePort()}`, /ECONNREFUSED/],
    ] as const;
    for (const [command, address, message] of cases) {
      const { status, stdout, stderr } = await fairmark([...command, "--queue", address]);
      expect([status, stdout, stderr]).toEqual([2, "", expect.stringMatching(message)]);
      expect(stderr).not.toContain("hush");
    }
  });
});
