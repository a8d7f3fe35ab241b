import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readOne } from "../../test/support/documents.js";
import { cleanText } from "./characters.js";
import { documentOf } from "./content.js";

const html = async (markup: string) => (await readOne("a.html", markup)).text;

describe("HTML", () => {
  it("drops menus, scripts and footers, and keeps a short page", async () => {
    const page = `<title>T</title><header><a href="/">Home</a></header><div class="sidebar"><a href="/a">About</a></div>
      <div class="has-sidebar"><h1>Hours</h1><p>Nine to <b>five</b>.<br>Not Sundays.<script>track()</script></div>
      <p style="display: none">Unseen</p><div id="cookie-banner">Cookies</div><footer>All rights reserved</footer>`;
    expect(await html(page)).toBe("Hours\n\nNine to five.\nNot Sundays.");
  });

  it("keeps the answers that a FAQ opens on a click", async () => {
    const page = `<h3><button aria-controls="one">Dogs?</button></h3><div id="one" hidden>Yes.</div>
      <details><summary>Cats?</summary>No.</details>`;
    expect(await html(page)).toBe("Dogs?\n\nYes.\n\nCats?\n\nNo.");
  });

  it("keeps rows and merged cells under their header", async () => {
    const page =
      "<table><caption>Fleet</caption><tr><th>Port<th>Boat<tr><td rowspan=2>Hale<td>Tern<tr><td>Skua</table>";
    expect(await html(page)).toBe("Fleet\n\nPort\tBoat\nHale\tTern\nHale\tSkua");
  });

  it("makes no space of a line break in Chinese", async () => {
    expect(await html("<p>渡輪每天\n  早上出發, by\nboat</p><pre>a\n  b</pre>")).toBe(
      "渡輪每天早上出發, by boat\n\na\n  b",
    );
  });
});

describe("Markdown and text", () => {
  it("takes the title from front matter, finds tables, and leaves code alone", async () => {
    const body = "Fleet:\n\n| Port | Boat |\n|---|---|\n| Hale | Tern |\n\n```\na | b\n--|--\n\n  c\n```";
    const { text, title, tables } = await readOne(
      "a.md",
      `---\ntitle: "Boats"\nlayout: wide\n---\n${body}`.replaceAll("\n", "\r\n"),
    );
    expect([title, text]).toEqual(["Boats", `Boats\n\n${body}`]);
    expect(tables.map(({ header }) => header)).toEqual(["| Port | Boat |"]);
  });

  it("joins wrapped Chinese prose, but not a heading or a list", async () => {
    const [first, second] = ["渡輪每天早上九點從碼頭出發，經過半個", "小時抵達小島。"];
    expect((await readOne("a.txt", `航班\n${first}\n${second}\n\n碼頭\n小島`)).text).toBe(
      `航班\n${first}${second}\n\n碼頭\n小島`,
    );
  });

  it("refuses bytes that are no text", async () => {
    const bytes = Uint8Array.from({ length: 2000 }, (_, index) => (index * 7) % 256);
    await expect(readOne("a.txt", bytes)).rejects.toThrow(/not text/);
  });
});

it("mends radicals and ligatures, and leaves full-width forms", () => {
  expect(cleanText("⽅法，⻑度（１）⺠⻄⾭ﬁn︵x︶ Vie\u0323\u0302t")).toBe("方法，長度（１）民西青fin（x） Việt");
  expect(["這個⼾口", "这个⼾口", "この⼾は"].map(cleanText)).toEqual(["這個戶口", "这个户口", "この戸は"]);
});

it("gives offsets that cover all of a normalised text", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "e", "\u0301", " ", "\r\n", "\t", "ﬁ", "方", "\u00ad") });
  const blocks = fc.array(fc.oneof(text, fc.array(fc.array(text))));
  fc.assert(
    fc.property(fc.array(fc.record({ blocks }), { maxLength: 4 }), (sections) => {
      const { text, parts, tables } = documentOf("a", "", { sections });
      expect(text).toBe(text.normalize("NFC"));
      expect(parts.map(({ start, end }) => text.slice(start, end)).join("\n\n")).toBe(text);
      for (const { start, header } of tables) expect(text.startsWith(`${header}\n`, start)).toBe(true);
    }),
  );
});
