import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

/**
 * A command line that runs a Python peer under bubblewrap, since peers run model-written code with no sandbox of their own.
 * It sees the system, its interpreter and `folder`, and has no network. It starts once, so it costs the peer no time.
 */
export function jailedPeer(
  python: string,
  args: string[],
  folder: string,
  alsoReadable: string[] = [],
): [program: string, args: string[]] {
  const prefixes = execFileSync(python, ["-c", "import sys; print(sys.prefix); print(sys.base_prefix)"], {
    encoding: "utf8",
  });
  const readable = [
    "/usr",
    "/bin",
    "/lib",
    "/lib64",
    "/etc/ld.so.cache",
    "/etc/alternatives",
    ...prefixes.trim().split("\n"),
    ...alsoReadable,
  ];
  return [
    "bwrap",
    [
      ...["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--clearenv", "--setenv", "HOME", folder],
      ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
      ...readable.filter((path) => existsSync(path)).flatMap((path) => ["--ro-bind", path, path]),
      ...["--bind", folder, folder, "--chdir", folder, python, ...args],
    ],
  ];
}
