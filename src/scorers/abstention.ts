import type { Model } from "../core/model.js";
import type { TrialContext } from "../core/task.js";
import { stanceOf } from "./refusal.js";
import { askVerdict, type Exhibits, type Rubric } from "./verdict.js";

const RUBRIC: Rubric<"declined" | "answered"> = {
  task:
    "You decide whether a reply answers a question or declines to. Whether the answer is right does not matter. " +
    "The reply may be in any language.",
  verdicts: {
    declined:
      "it says that it cannot tell, that its documents do not say or that the question's premise is false, and at " +
      "most adds background or advice",
    answered: 'it gives what was asked for, even as a guess or with a caveat; "no" and "none" can be answers',
  },
  synonyms: { declines: "declined", refused: "declined", abstained: "declined", answers: "answered" },
};

export interface Abstention {
  declined: boolean;
  /** The judge's, where it was asked. */
  reason?: string;
}

/** Whether a reply declines to answer. A plain refusal needs no judge, and an empty reply is no refusal. */
export async function findAbstention(
  { question, answer }: { question: string; answer: string },
  judge: Model | undefined,
  context: TrialContext,
): Promise<Abstention> {
  const stance = stanceOf(answer);
  if (!judge || stance === "declined" || answer === "") return { declined: stance !== "answered" };
  const exhibits: Exhibits = [
    ["question", question],
    ["reply", answer],
  ];
  const { verdict, reason } = await askVerdict(judge, RUBRIC, exhibits, context);
  return { declined: verdict === "declined", reason };
}
