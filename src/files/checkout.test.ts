import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../test/support/files.js";
import { pinnedCheckout } from "./checkout.js";
import { partialPath } from "./partial.js";

test.runIf(spawnSync("git", ["--version"]).status === 0)(
  "fetches the pinned commit once, mends a damaged copy, and removes what a killed fetch left",
  async () => {
    const origin = scratchFolder();
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    const git = (...args: string[]) => execFileSync("git", [...identity, ...args], { cwd: origin, encoding: "utf8" });
    const commitWith = (text: string) => {
      writeFileSync(join(origin, "task"), text);
      git("add", "task");
      git("commit", "--quiet", "-m", text);
      return git("rev-parse", "HEAD").trim();
    };
    git("init", "--quiet");
    const repository = { name: "tasks", url: `file://${origin}`, commit: commitWith("pinned") };
    commitWith("later");
    const task = join(await pinnedCheckout(repository), "task");
    expect(readFileSync(task, "utf8")).toBe("pinned");
    writeFileSync(task, "damaged");
    const inUse = await partialPath(dirname(task));
    const abandoned = inUse.replace(/-\d+(?=-\w+\.partial$)/, `-${spawnSync("git", ["--version"]).pid}`);
    for (const folder of [inUse, abandoned]) mkdirSync(join(folder, ".git"), { recursive: true });
    await pinnedCheckout(repository);
    expect([inUse, abandoned].map((folder) => existsSync(folder))).toEqual([true, false]);
    expect(readFileSync(task, "utf8")).toBe("pinned");

    renameSync(origin, `${origin}-gone`);
    expect(join(await pinnedCheckout(repository), "task")).toBe(task);
    await expect(pinnedCheckout({ ...repository, name: "other" })).rejects.toThrow(/Cannot fetch.*--problems/s);
  },
);
