import { FairmarkError } from "../core/errors.js";
import { type Model, type ModelReply, type ModelRequest, promptTokens, replyTokenLimit } from "../core/model.js";
import type { Usage } from "../core/summary.js";
import { type Ceilings, totalTokens } from "../core/usage.js";
import { counted } from "../core/wording.js";

export class BudgetSpent extends FairmarkError {
  constructor(flag: string, spent: string) {
    super("halt", `Stopped at the budget of ${flag}, after ${spent}.`);
  }
}

/**
 * Holds a run's calls to its ceilings. Calls go side by side while the longest replies that they could get still fit,
 * and then one at a time, so only the last can pass the ceiling on tokens. Replies from the cache cost nothing.
 */
export class Budget {
  readonly #spent: Required<Ceilings>;
  readonly #inFlight = { calls: 0, tokens: 0 };
  /** In order of arrival. Each says whether it has been dealt with. */
  readonly #waiting: (() => boolean)[] = [];
  #largestCall = 0;
  #spentOut?: BudgetSpent;

  constructor(
    private readonly ceilings: Ceilings,
    earlier: Usage,
  ) {
    this.#spent = { calls: earlier.calls, tokens: totalTokens(earlier) };
  }

  async generate(model: Model, request: ModelRequest, signal?: AbortSignal): Promise<ModelReply> {
    const prompt = promptTokens(model, request.prompt);
    const reserved = await this.#admit(prompt, prompt + replyTokenLimit(request));
    try {
      const reply = await model.generate(request, signal);
      if (!reply.cached) {
        this.#spent.calls++;
        this.#spent.tokens += totalTokens(reply);
        this.#largestCall = Math.max(this.#largestCall, totalTokens(reply));
      }
      return reply;
    } finally {
      this.#inFlight.calls--;
      this.#inFlight.tokens -= reserved;
      this.#advance();
    }
  }

  /** Waits for a call's turn, and gives the tokens that were set aside for it. */
  #admit(leastTokens: number, mostTokens: number): Promise<number> {
    const { calls = Infinity, tokens = Infinity } = this.ceilings;
    const [spent, inFlight] = [this.#spent, this.#inFlight];
    return new Promise((resolve, reject) => {
      this.#waiting.push(() => {
        const isAlone = inFlight.calls === 0;
        const usual = spent.calls > 0 ? spent.tokens / spent.calls : leastTokens;
        // A model that reasons can pass the request's own limit, and only its replies show by how much.
        const isUnknown = spent.calls === 0 && tokens < Infinity;
        const most = Math.max(mostTokens, this.#largestCall);
        const hasCalls = spent.calls + inFlight.calls < calls;
        const hasTokens = isAlone
          ? spent.tokens + usual <= tokens
          : !isUnknown && spent.tokens + inFlight.tokens + most <= tokens;
        if (hasCalls && hasTokens && !this.#spentOut) {
          inFlight.calls++;
          inFlight.tokens += most;
          resolve(most);
          return true;
        }
        if (!isAlone) return false;
        const amounts = `${counted(spent.calls, "call")} and ${counted(spent.tokens, "token")}`;
        this.#spentOut ??= new BudgetSpent(hasCalls ? "--max-total-tokens" : "--max-calls", amounts);
        reject(this.#spentOut);
        return true;
      });
      this.#advance();
    });
  }

  #advance(): void {
    while (this.#waiting[0]?.()) this.#waiting.shift();
  }
}
