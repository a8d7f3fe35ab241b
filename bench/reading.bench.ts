import { join } from "node:path";
import type { Reading } from "../src/documents/document.js";
import { packagePath } from "../src/files/places.js";
import { outsideData } from "../test/support/files.js";
import { type Bench, benchFolder, peerPython, timed, timedFairmark } from "./harness.js";

const SOURCES = ["two-column-paper", "vi-cheatsheet", "google-docs-export", "borderless-table"].map((name) =>
  outsideData("documents", `${name}.pdf`),
);

const peerScript = (name: string) => packagePath("bench", "peers", name);
const letterCount = (texts: string[]) => texts.join("").replace(/\P{L}/gu, "").length;

const bench: Bench = async function* () {
  const python = peerPython("torch");
  for (const pageCount of [100, 500]) {
    const path = join(benchFolder(), "pages.pdf");
    await timed(python, [peerScript("join-pdfs.py"), path, String(pageCount), ...SOURCES]);
    const ours = await timedFairmark(["read", path, "--json"]);
    const { documents }: Reading = JSON.parse(ours.stdout);
    for (const [peer, processes] of [
      ["pypdf, one process, as akasha runs it", "1"],
      ["pypdf, a process for each core", "0"],
    ] as const) {
      const theirs = await timed(python, [peerScript("read-pdf.py"), path, processes]);
      const share = letterCount(documents.map(({ text }) => text)) / letterCount(JSON.parse(theirs.stdout));
      if (share < 0.95) throw new Error(`Only ${share} of the peer's letters were read.`);
      yield {
        what: `Reading ${pageCount} pages of PDF`,
        peer,
        ours: ours.seconds,
        theirs: theirs.seconds,
        unit: "s",
        target: 2.5,
      };
    }
  }
};

export default bench;
