import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { packagePath } from "../../src/files/places.js";
import { start } from "./command.js";

const NOBODY = 65534;
/** How this machine reaches npm and the hub. Nothing else of its environment is passed on. */
const NETWORK = /^(?:NODE_EXTRA_CA_CERTS|SSL_CERT_(?:FILE|DIR)|HF_ENDPOINT|(?:https?|no)_proxy)$/i;

const asUs = (cwd: string, program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();

/** The work tree as it stands, as a repository of one commit. */
function copyAsRepository(folder: string): string {
  const files = asUs(packagePath(), "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files) if (file && existsSync(packagePath(file))) cpSync(packagePath(file), join(folder, file));
  const git = (...args: string[]) =>
    asUs(folder, "git", "-c", "user.name=test", "-c", "user.email=test@invalid", ...args);
  git("init", "--quiet");
  git("add", "--all");
  git("commit", "--quiet", "--message=The work tree");
  return `git+${pathToFileURL(folder)}`;
}

/** An ordinary user with an empty home, outside the checkout, who has each of these Nodes with its own npm. */
export function openNewcomer(nodeVersions: readonly number[]) {
  const home = mkdtempSync(join(tmpdir(), "fairmark-newcomer-"));
  const close = () => rmSync(home, { recursive: true, force: true });
  const isRoot = process.getuid?.() === 0;
  const nodeFolder = (version: number) => join(home, `node-${version}`);
  try {
    for (const version of nodeVersions) {
      // Copied, since the user comes to own the files, as under nvm.
      const flags = ["--quiet", "--yes", "--always-copy", "--channel=conda-forge", `--prefix=${nodeFolder(version)}`];
      asUs(home, "micromamba", "create", ...flags, `nodejs=${version}`);
    }
    const gitUrl = copyAsRepository(join(home, "source"));
    const registry = asUs(home, "npm", "config", "get", "registry");
    writeFileSync(join(home, ".npmrc"), `registry=${registry}\n`);
    const own = (path: string) => isRoot && asUs(home, "chown", "-R", `${NOBODY}:${NOBODY}`, path);
    own(home);

    /** A folder with a copy of `files`, and a way to run commands there that fails unless they succeed. */
    function openProject(name: string, version: number, files: string) {
      const folder = join(home, name);
      cpSync(files, folder, { recursive: true });
      own(folder);
      const env = {
        ...Object.fromEntries(Object.keys(process.env).flatMap((key) => (NETWORK.test(key) ? [] : [[key, undefined]]))),
        HOME: home,
        PATH: `${join(nodeFolder(version), "bin")}:/usr/bin:/bin`,
      };
      async function run(program: string, ...args: string[]) {
        const user = isRoot ? { uid: NOBODY, gid: NOBODY } : {};
        const ended = await start(program, args, { cwd: folder, env, ...user }).ended;
        if (ended.status === 0) return ended;
        throw new Error(
          `${program} ${args.join(" ")} exited with ${ended.status}:\n${(ended.stdout + ended.stderr).slice(-3000)}`,
        );
      }
      return { folder, run };
    }

    return { gitUrl, openProject, close };
  } catch (error) {
    close();
    throw error;
  }
}
