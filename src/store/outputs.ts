import type { Trial } from "../core/task.js";

/** How much JSON of outputs stays in memory. Past this, a run's memory grows only with its scores. */
export const IN_MEMORY = { characters: 16_000_000 };
// Few, so that what was read dies young: V8 lets older garbage pile up to three times the live data.
const READ_AHEAD_ROWS = 50;
const RECENT = { rows: 100, characters: 4_000_000 };

type ReadOutputs<Output> = (
  first: number,
  count: number,
) => { rows: [position: number, { output?: Output }][]; characters: number };

/** Gives trials their outputs: the first ones to keep, and the rest as getters that read the store while it is open. */
export class Outputs<Output> {
  #keptCharacters = 0;
  #recent = new Map<number, Output>();
  #recentCharacters = 0;
  #lessRecent = new Map<number, Output>();
  #lastRead = Number.NEGATIVE_INFINITY;
  /** One for all trials, so that they share a shape. */
  readonly #getter: PropertyDescriptor;

  constructor(private readonly read: ReadOutputs<Output>) {
    const outputAt = (position: number) => this.#outputAt(position);
    this.#getter = {
      enumerable: true,
      configurable: true,
      get(this: Trial) {
        return outputAt(this.position);
      },
    };
  }

  /** Whether outputs of this size may be kept. */
  makeRoom(characters: number): boolean {
    this.#keptCharacters += characters;
    return this.#keptCharacters <= IN_MEMORY.characters;
  }

  leaveInStore(trial: Trial<Output>): Trial<Output> {
    return Object.defineProperty(trial, "output", this.#getter);
  }

  remember(position: number, output: Output, characters: number): void {
    if (this.#recent.size >= RECENT.rows || this.#recentCharacters > RECENT.characters) {
      [this.#recent, this.#lessRecent, this.#recentCharacters] = [new Map(), this.#recent, 0];
    }
    this.#recentCharacters += characters;
    this.#recent.set(position, output);
  }

  #outputAt(position: number): Output | undefined {
    for (const known of [this.#recent, this.#lessRecent]) if (known.has(position)) return known.get(position);
    // Reading ahead pays only on a walk through the trials in order.
    const isWalking = position > this.#lastRead && position - this.#lastRead <= 2;
    const { rows, characters } = this.read(position, isWalking ? READ_AHEAD_ROWS : 1);
    for (const [at, { output }] of rows) if (output !== undefined) this.remember(at, output, characters / rows.length);
    this.#lastRead = position + rows.length - 1;
    return rows[0]?.[1].output;
  }
}
