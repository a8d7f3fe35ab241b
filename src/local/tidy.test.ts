import { readdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../test/support/files.js";
import { tidyFolder } from "./tidy.js";

test("removes abandoned and least recently used files, but none that may be in use", async () => {
  const folder = scratchFolder();
  for (const [name, hours] of Object.entries({ "now.partial": 0, recent: 1, "left.partial": 2, old: 3 })) {
    const time = new Date(Date.now() - hours * 3_600_000);
    writeFileSync(join(folder, name), "1234");
    utimesSync(join(folder, name), time, time);
  }
  await tidyFolder(folder);
  expect(readdirSync(folder).sort()).toEqual(["now.partial", "old", "recent"]);
  await tidyFolder(folder, 8);
  expect(readdirSync(folder).sort()).toEqual(["now.partial", "recent"]);
});
