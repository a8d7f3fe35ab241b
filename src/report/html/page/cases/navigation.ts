// Links within the page are followed by script: in a sandboxed frame, such as MLflow's, the browser refuses them.

import { useLayoutEffect, useState } from "preact/hooks";
import { linkTo, type Selection, selectionIn } from "../selection.js";

const FOLLOW = "follow";

function record(hash: string, how: "pushState" | "replaceState"): void {
  try {
    history[how](null, "", hash);
  } catch {
    // Nor has such a frame an address to change.
  }
}

export function follow(hash: string): void {
  record(hash, "pushState");
  dispatchEvent(new CustomEvent(FOLLOW, { detail: hash }));
}

function onClick(event: MouseEvent): void {
  const hash = (event.target as Element).closest("a")?.getAttribute("href");
  if (!hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  follow(hash);
}

/** The selection, kept in step with the address. */
export function useSelection(): [Selection, (selection: Selection) => void] {
  const [selection, setSelection] = useState(() => selectionIn(location.hash) ?? {});
  const [arrival, setArrival] = useState({ hash: location.hash });

  useLayoutEffect(() => {
    function arrive(hash: string) {
      setSelection((before) => selectionIn(hash) ?? before);
      setArrival({ hash });
    }
    addEventListener("click", onClick);
    addEventListener("hashchange", () => arrive(location.hash));
    addEventListener(FOLLOW, (event) => arrive((event as CustomEvent<string>).detail));
  }, []);

  // Only now is the list drawn, and the page as long as it will be.
  useLayoutEffect(() => {
    const section = arrival.hash.length > 1 && document.getElementById(arrival.hash.slice(1).replace(/\?.*/, ""));
    if (!section) return;
    section.scrollIntoView();
    section.focus({ preventScroll: true });
  }, [arrival]);

  function select(chosen: Selection) {
    setSelection(chosen);
    record(linkTo(chosen), "replaceState");
  }
  return [selection, select];
}
