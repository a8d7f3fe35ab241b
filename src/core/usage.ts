import type { ModelReply } from "./model.js";
import type { Usage } from "./summary.js";

/** What a reply cost. */
export interface Receipt extends Omit<ModelReply, "text" | "finish"> {
  model: string;
}

/** For a million tokens, in any currency. */
export interface Price {
  input: number;
  output: number;
}

/** The most that a run may spend. */
export interface Ceilings {
  calls?: number;
  tokens?: number;
}

export function usageOf(receipts: Iterable<Receipt>): Usage {
  const usage = { calls: 0, inputTokens: 0, outputTokens: 0, cached: 0 };
  for (const { cached, inputTokens, outputTokens } of receipts) {
    if (cached) {
      usage.cached++;
      continue;
    }
    usage.calls++;
    usage.inputTokens += inputTokens;
    usage.outputTokens += outputTokens;
  }
  return usage;
}

export const totalTokens = ({ inputTokens, outputTokens }: Pick<Usage, "inputTokens" | "outputTokens">): number =>
  inputTokens + outputTokens;
