import { usageError } from "../../core/errors.js";

/** What `--model-option` may set on a local model. */
export interface LocalOptions {
  top_k?: number;
  batch_size?: number;
  cache_mb?: number;
  enable_thinking?: boolean;
}

const COUNT = {
  wanted: "a positive whole number",
  accepts: (value: unknown) => Number.isInteger(value) && Number(value) > 0,
};
const FLAG = { wanted: "true or false", accepts: (value: unknown) => typeof value === "boolean" };
const RULES = new Map(Object.entries({ top_k: COUNT, batch_size: COUNT, cache_mb: COUNT, enable_thinking: FLAG }));

export function checkOptions(options: Record<string, unknown> = {}): LocalOptions {
  for (const [key, value] of Object.entries(options)) {
    const rule = RULES.get(key);
    if (!rule) {
      const known = [...RULES.keys()].join(", ");
      throw usageError(`A local model has no option "${key}". It takes ${known}; for others, use ollama: or remote:.`);
    }
    if (!rule.accepts(value)) {
      throw usageError(`The model option ${key} must be ${rule.wanted}, not ${JSON.stringify(value)}.`);
    }
  }
  return options;
}
