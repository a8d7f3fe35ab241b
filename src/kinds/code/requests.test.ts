import { expect, test } from "vitest";
import { jsonLines, scratchFile } from "../../../test/support/files.js";
import type { ModelRequest, PromptStyle } from "../../core/model.js";
import { type CodeOptions, compareRuns, evaluateCode } from "../../index.js";
import { readTemplate } from "./template.js";

const saved = (name: string, content: string | object[]) =>
  scratchFile(name, typeof content === "string" ? content : jsonLines(content));

const problem = (name: string, prompt = `def ${name}():\n    """One, {prompt} $&."""\n`) => ({
  ...{ task_id: name, prompt, entry_point: name, test: `assert ${name}() == 1` },
  canonical_solution: prompt.startsWith("def") ? "    return 1\n" : `def ${name}(): return 1`,
});
const [f, g] = [problem("f"), problem("g")];
const benchmark = saved("one.jsonl", [f]);
const WHOLE = "def f():\n    return 1";

async function asked(style: PromptStyle, text: string, options: Partial<CodeOptions>) {
  const requests: ModelRequest[] = [];
  async function generate(request: ModelRequest) {
    requests.push(request);
    return { text, finish: "stop" as const, inputTokens: 1, outputTokens: 1 };
  }
  const summary = await evaluateCode({ benchmark, workers: 1, model: { name: "m", style, generate }, ...options });
  expect(summary.metrics["pass@1"]?.value).toBe(1);
  return { ...requests[0], count: requests.length, run: summary.run };
}

test("a template is filled once, is stored, and shows in a comparison", async () => {
  const promptTemplate = saved("t.txt", '{{ language }} {entry_point} \\{x} {"a": 1}\r\n{prompt}\r\n');
  const withTemplate = await asked("chat", WHOLE, { promptTemplate, stop: ["END"] });
  expect(withTemplate).toMatchObject({ prompt: [{ content: `Python f {x} {"a": 1}\n${f.prompt}` }], stop: ["END"] });
  const { settings } = await compareRuns((await asked("chat", WHOLE, {})).run, withTemplate.run);
  expect(settings["model.promptTemplate"]?.b).toContain("{entry_point}");
});

test.each([
  ["{prompt} {question}", "{question} is no placeholder"],
  ["{entry_point}", "never see its task"],
  ["absent.txt", "there is no file"],
])("the template %j is refused", (template, message) => expect(readTemplate(template)).rejects.toThrow(message));

test("a base model continues a template that ends with the prompt, and otherwise writes whole code", async () => {
  const continued = await asked("completion", "\n    return 1", { promptTemplate: "# Go.\n{prompt}", stop: ["END"] });
  expect(continued.prompt).toBe(`# Go.\n${f.prompt.trimEnd()}`);
  expect(continued.stop?.slice(0, 2)).toEqual(["END", "\ndef"]);
  const whole = await asked("completion", `\n${WHOLE}`, { promptTemplate: "{prompt}Answer:\n```python" });
  expect(whole.stop).toEqual(["\n```"]);
});

test("a base model is led from prose into a code block", async () => {
  const prose = saved("prose.jsonl", [problem("g", "Give one too."), problem("f", "Give one.")]);
  const { prompt } = await asked("completion", `\n${WHOLE}`, { benchmark: prose, shots: 1 });
  expect(prompt).toMatch(/^Give one too\..*`g`.*```python\ndef g\(\): return 1\n```\n\nGive one\..*`f`.*```python$/s);
});

test("no model is asked an empty prompt", async () => {
  const blank = saved("blank.jsonl", [problem("f", " ")]);
  await expect(asked("chat", WHOLE, { benchmark: blank })).rejects.toThrow("The prompt of f is empty");
});

test("a task that is shown as an example is not evaluated", async () => {
  const { prompt, count } = await asked("chat", WHOLE, { benchmark: saved("two.jsonl", [g, f]), shots: 1 });
  expect(count).toBe(1);
  const answer = `\`\`\`python\n${g.prompt}    return 1\n\`\`\``;
  expect(prompt).toMatchObject([{ role: "user" }, { role: "assistant", content: answer }, { role: "user" }]);
  await expect(asked("chat", WHOLE, { shots: 1 })).rejects.toThrow("too few tasks");
});

test("an example in a file that is a task of the run is never shown, whatever its id", async () => {
  const examples = saved("examples.jsonl", [{ ...f, task_id: "other" }, g]);
  const { prompt } = await asked("completion", "\n    return 1", { examples });
  expect(prompt).toBe(`${g.prompt}    return 1\n\n\n${f.prompt.trimEnd()}`);
  const pairs = saved("pairs.jsonl", [{ prompt: f.prompt, solution: "    return 1" }]);
  await expect(asked("chat", WHOLE, { examples: pairs })).rejects.toThrow("1 of its 1 are tasks of this run");
});
