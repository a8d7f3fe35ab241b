// A task of your own: does a model tell a pleased customer from an unhappy one?
//   npx tsx examples/custom-task.ts [MODEL]
import { type Case, openModel, runTask, type Scorer } from "fairmark";

type Mood = "positive" | "negative";

const [name = "hf:HuggingFaceTB/SmolLM2-360M-Instruct"] = process.argv.slice(2);

const reviews: [string, Mood][] = [
  ["The kettle boils in a minute and looks lovely.", "positive"],
  ["It leaked on the second day.", "negative"],
  ["I expected little, and now I use it every morning.", "positive"],
  ["Wonderful, if you enjoy tea that tastes of plastic.", "negative"],
  ["The lid broke and nobody answered my emails.", "negative"],
  ["Not one complaint after three years.", "positive"],
];
const cases = reviews.map(([input, expected], at): Case<string, Mood> => ({ id: `review ${at + 1}`, input, expected }));

// A reply that names no mood is the model's failure, and scores 0. A scorer throws only where it cannot judge.
const mood: Scorer<string, Mood, string> = {
  name: "mood",
  async score({ output, expected }) {
    const named = new Set(output.toLowerCase().match(/positive|negative/g));
    if (named.size !== 1) return { values: { accuracy: 0 }, label: "no mood" };
    return named.has(expected)
      ? { values: { accuracy: 1 }, label: "right" }
      : { values: { accuracy: 0 }, label: "wrong" };
  },
};

const observer = { notice: console.error };
const model = await openModel(name, { observer });
try {
  const { run, title, metrics, outcomes, shortfall } = await runTask({
    title: "Review moods",
    cases,
    task: {
      // It sees a case's input, and never its expected side.
      async solve(review, { ask }) {
        const content = `Review: ${review}\n\nIs this review positive or negative? Answer with one word.`;
        const reply = await ask(model, { prompt: [{ role: "user", content }], temperature: 0, answerTokens: 16 });
        return reply.text;
      },
      scorers: [mood],
    },
    metrics: { accuracy: { floor: 0.5 } },
    observer,
  });
  if (shortfall) throw new Error(shortfall);
  console.log(title, outcomes);
  for (const [metric, { value, low, high }] of Object.entries(metrics)) {
    console.log(`${metric}: ${value.toFixed(3)} (95% interval ${low.toFixed(3)} to ${high.toFixed(3)})`);
  }
  console.log(`Every prompt, reply and verdict: fairmark report ${run}`);
} finally {
  await model.close();
}
