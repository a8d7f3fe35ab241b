const headings = () => [...document.querySelectorAll<HTMLElement>(".case-head, #more")];

function moveBy(step: number): void {
  const all = headings();
  const current = document.activeElement?.closest(".case")?.querySelector<HTMLElement>(".case-head");
  const place = all.indexOf(current ?? (document.activeElement as HTMLElement));
  all[place < 0 ? 0 : place + step]?.focus();
}

/** The arrow keys of a row of samples are the browser's own. From a case's heading they lead into it. */
function enterSamples(heading: HTMLElement): void {
  heading.closest(".case")?.querySelector<HTMLElement>("input:checked")?.focus();
}

export function onKey(event: KeyboardEvent): void {
  const { key, ctrlKey, metaKey, altKey, isComposing } = event;
  const target = event.target as HTMLElement;
  if (ctrlKey || metaKey || altKey || isComposing) return;
  const isHeading = target.matches(".case-head");
  if (target.matches("select")) return;
  if (target.id === "search") {
    if (key !== "Enter" && key !== "ArrowDown") return;
    moveBy(1);
  } else if (key === "/") document.getElementById("search")?.focus();
  else if (key === "j" || (isHeading && key === "ArrowDown")) moveBy(1);
  else if (key === "k" || (isHeading && key === "ArrowUp")) moveBy(-1);
  else if (isHeading && (key === "ArrowRight" || key === "ArrowLeft")) enterSamples(target);
  else return;
  event.preventDefault();
}
