const MOST_HITS = 500;

/** Paints what the search found, also in cases that are opened later. It gives the function that stops that. */
export function markHits(list: HTMLElement, search = ""): (() => void) | undefined {
  const wanted = search.trim().toLowerCase();
  if (wanted === "" || !CSS.highlights) return undefined;

  function paint() {
    const hits: Range[] = [];
    const walker = document.createTreeWalker(list, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node && hits.length < MOST_HITS; node = walker.nextNode()) {
      const text = node.textContent ?? "";
      const lower = text.toLowerCase();
      for (
        let at = lower.indexOf(wanted);
        at >= 0 && hits.length < MOST_HITS;
        at = lower.indexOf(wanted, at + wanted.length)
      ) {
        const hit = new Range();
        // A few letters grow in lower case.
        hit.setStart(node, Math.min(at, text.length));
        hit.setEnd(node, Math.min(at + wanted.length, text.length));
        hits.push(hit);
      }
    }
    CSS.highlights.set("hit", new Highlight(...hits));
  }

  const observer = new MutationObserver(paint);
  observer.observe(list, { childList: true, characterData: true, subtree: true });
  paint();
  return () => {
    observer.disconnect();
    CSS.highlights.delete("hit");
  };
}
