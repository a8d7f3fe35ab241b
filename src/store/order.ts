// The order in which runs were made here. Their own dates will not do: a copied run brings another machine's clock.

import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { attempt, usageError } from "../core/errors.js";
import { homeFolder } from "../files/places.js";

const orderPath = () => join(homeFolder(), "runs", ".order");
const STARTED = "started";

const entries = (): string[] => attempt(() => readFileSync(orderPath(), "utf8").split("\n").filter(Boolean)) ?? [];

export const noteRunMade = (id: string): void => appendFileSync(orderPath(), `${id}\n`, { mode: 0o600 });

const startOf = (name?: string) => (name === undefined ? STARTED : `${STARTED} ${JSON.stringify(name)}`);

/** A command that is to make a run, perhaps of this name, has started. */
export function noteCommandStarted(name?: string): void {
  // If this fails, there are no runs to mistake for its own, or it will fail to store one and say why.
  attempt(() => noteRunMade(startOf(name)));
}

/** For a gate's candidate. Fails if the last command that was to make what `named` means stored no run, so that it is the earlier run `id`. */
export function checkNotOutdated(named: string, id: string): void {
  const all = entries();
  const isOutdated =
    named === "latest" ? all.at(-1)?.startsWith(STARTED) : all.lastIndexOf(startOf(named)) > all.lastIndexOf(id);
  if (!isOutdated) return;
  throw usageError(`The last command stored no run, so "${named}" is an earlier one. If ${id} is meant, name that.`);
}

/** Newest first. Runs that were not made here come last, by their dates. */
export function newestFirst<Header extends { id: string; createdAt: string }>(headers: readonly Header[]): Header[] {
  const places = new Map(entries().map((id, place) => [id, place]));
  const placeOf = ({ id }: Header) => places.get(id) ?? -1;
  return headers.toSorted((a, b) => placeOf(b) - placeOf(a) || b.createdAt.localeCompare(a.createdAt));
}
