// A step of `npm run build`, and no part of the package: bundles page/ with its libraries, which users so need not install.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "esbuild";

const ENTRIES = ["main.tsx", "document.tsx", "style.css"];

const { outputFiles, metafile } = await build({
  entryPoints: ENTRIES.map((name) => `src/report/html/page/${name}`),
  outdir: "dist/report/html/page",
  format: "esm",
  target: ["chrome123", "firefox120", "safari17.5"],
  loader: { ".woff2": "dataurl" },
  bundle: true,
  minify: true,
  metafile: true,
  write: false,
});

const fontsOf = (input: string) =>
  (metafile.inputs[input]?.imports ?? []).flatMap(({ kind, path }) => (kind === "url-token" ? path : []));

/** The licences of the libraries in a bundle ask to travel with it. */
function notices(inputs: readonly string[]): string {
  const libraries = new Set(inputs.flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []));
  return Array.from(libraries, (folder) => {
    const licence = readFileSync(join(folder, "LICENSE"), "utf8").replaceAll("\r", "").trim();
    return `/*! ${folder.split("/").at(-1)}\n\n${licence}\n*/\n`;
  }).join("");
}

for (const [path, { inputs }] of Object.entries(metafile.outputs)) {
  const output = outputFiles.find((file) => file.path.endsWith(join(path)));
  if (!output) throw new Error(`${path} was not built.`);
  // A font is no input of the style sheet, but an import of one.
  const used = Object.keys(inputs).flatMap((input) => [input, ...fontsOf(input)]);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, output.text + notices(used));
}
