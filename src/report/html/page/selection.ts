/** What the list of cases shows. It stands in the address, so that a picture can link to it and a reader can pass it on. */
export interface Selection {
  run?: string;
  /** A second run, or "none". */
  beside?: string;
  search?: string;
  outcome?: string;
  /** What `change` and `order` go by. */
  metric?: string;
  /** "better", "worse" or "same", said of the second run. */
  change?: string;
  /** "lowest" or "highest". */
  order?: string;
  /** The key of the one case to open, and the number of its sample. */
  case?: string;
  sample?: string;
  [tag: `by-${string}`]: string | undefined;
}

const START = "#cases?";

export function linkTo(selection: Selection): string {
  const chosen = Object.entries(selection).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return START + new URLSearchParams(chosen);
}

export const selectionIn = (hash: string): Selection | undefined =>
  hash.startsWith(START) ? Object.fromEntries(new URLSearchParams(hash.slice(START.length))) : undefined;
