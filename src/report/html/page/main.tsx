// The page's script: the list of cases, the grid's links into it, and the choice of light or dark.

import { render } from "preact";
import { type Explorer, PLAIN_DATA } from "../view.js";
import { linkGrid } from "./cases/grid-links.js";
import { onKey } from "./cases/keys.js";
import { CaseList } from "./cases/list.js";

async function readData(element: HTMLScriptElement): Promise<Explorer> {
  if (element.type === PLAIN_DATA) return JSON.parse(element.text);
  const binary = atob(element.text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("gzip"))).json();
}

function offerThemes(button: HTMLElement): void {
  const { dataset } = document.documentElement;
  button.hidden = false;
  button.addEventListener("click", () => {
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
  });
}

const byId = (id: string) => document.getElementById(id) as HTMLElement;

offerThemes(byId("theme"));
const place = byId("explorer");
place.firstElementChild?.replaceChildren("Unpacking the cases…");
try {
  const explorer = await readData(byId("data") as HTMLScriptElement);
  place.replaceChildren();
  render(<CaseList explorer={explorer} />, place);
  addEventListener("keydown", onKey);
  for (const grid of document.querySelectorAll<SVGSVGElement>("svg.grid")) linkGrid(grid, explorer);
} catch (error) {
  place.textContent = `The cases cannot be shown, so this file may have been damaged: ${error}`;
}
