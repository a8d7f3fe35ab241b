import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Message } from "../../src/core/model.js";

const PARTS = "lid handle spout base filter cable switch lamp hinge gauge seal plate".split(" ");
const FACT = /The (\w+) of the (.+?) weighs (\d+ grams)\./g;

/** Similar manuals, each with a paragraph on every part. No two weights are the same. */
export function writeManuals(folder: string, count: number, parts = PARTS.length): string {
  for (let number = 0; number < count; number++) {
    const product = `Nimbus K${number + 10}`;
    const paragraphs = PARTS.slice(0, parts).map(
      (part, at) => `The ${part} of the ${product} weighs ${1000 + number * 20 + at} grams.`,
    );
    writeFileSync(join(folder, `manual-${number}.md`), `# ${product} manual\n\n${paragraphs.join("\n\n")}\n`);
  }
  return folder;
}

/** What a request is for, going by its instructions. */
export function jobOf(messages: readonly Message[]): string {
  const instructions = messages[0]?.content ?? "";
  const jobs = {
    fact: "one exam question on an important",
    irrelevant: "does not answer",
    compared: "two different named things",
    summary: "Summarise",
    answer: "Answer the question",
    choose: "Copy every option",
  };
  return Object.entries(jobs).find(([, sign]) => instructions.includes(sign))?.[0] ?? "verdict";
}

/** Replies as a careful model would, on the text of `writeManuals`. */
export function carefulReply(messages: readonly Message[]): string {
  const request = messages.at(-1)?.content ?? "";
  const facts = [...request.matchAll(FACT)].map(([quote, part, product, weight = ""]) => ({
    quote,
    thing: `${part} of the ${product}`,
    weight,
  }));
  const [first, second] = facts;
  const question = /^Question: (.*)/m.exec(request)?.[1] ?? "";
  const count = Number(/write (\d+) lines/.exec(messages[0]?.content ?? "")?.[1] ?? 0);
  const wrong = (textOf: (number: number) => string) =>
    Array.from({ length: count }, (_, at) => `\nWrong: ${textOf(9000 + at)}`).join("");
  const meant = question.includes("weigh") ? facts.filter(({ thing }) => question.includes(thing)) : [];
  const both = (weights: unknown[]) => `They weigh ${weights.join(" and ")}`;
  const answer = meant.length > 1 ? both(meant.map(({ weight }) => weight)) : meant[0]?.weight;
  const job = jobOf(messages);
  if (job === "verdict") return "YES";
  if (job === "answer") return answer ?? "UNKNOWN";
  if (job === "choose") return request.split("\n").find((line) => line.endsWith(`) ${answer}`)) ?? "None";
  if (!first) return "NONE";
  if (job === "summary") return `It gives the weight of each part, such as the ${first.thing}.`;
  if (job === "irrelevant") return `Question: Who makes the ${first.thing}?${wrong((number) => `Plant ${number}`)}`;
  if (job === "fact") {
    return `Question: What does the ${first.thing} weigh?\nAnswer: ${first.weight}${wrong((number) => `${number} grams`)}`;
  }
  if (!second) return "NONE";
  return [
    `Thing 1: ${first.thing}\nQuote 1: ${first.quote}\nThing 2: ${second.thing}\nQuote 2: ${second.quote}`,
    `Question: How do the ${first.thing} and the ${second.thing} compare in weight?`,
    `Answer: ${both([first.weight, second.weight])}${wrong((number) => both([`${number} grams`, first.weight]))}`,
  ].join("\n");
}
