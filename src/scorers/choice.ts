import { unitsOf } from "../text/words.js";
import { declines } from "./refusal.js";

/** The chosen option's index, or why there is none. */
export type Choice = number | "no choice" | "several choices";

/** Markdown, LaTeX and quotes that models put around a choice. Brackets stay, since they mark a label. */
const DRESS = /\\(?:text(?:bf)?|math(?:bf|rm))\b|\\[()[\]]|[$`"“”「」『』{}]/g;
const OPTION_WORD = String.raw`(?:option|choice|number|no\.|選項|选项|第|phương án|lựa chọn|đáp án|số)`;
const NUMERALS = "一二三四五六七八九";
const LABEL = new RegExp(
  String.raw`^[\s*_#>:-]*(${OPTION_WORD}\s*)*[*_]*([(\[【]?)\s*(\d+|[a-z]|[${NUMERALS}])(?![a-z\d]|[.,:]\d{3}|\.\d+(?!\S*\p{L}))(?:[個个]?(?:選項|选项|項|项)|[個个])?`,
  "iu",
);
const LABEL_END =
  /^(?:[*_]|\s*(?:[)\]】.,:;!。、(\n]|[-–—]\s|$)|\s+(?:is|are|because|since|as|or|and|vì|là|hoặc|và)(?!\p{L})|\s*[/&或和與与及是為为因])/iu;
const LIST_JOINT = /^[*_)\]】\s]*(?:(?:[,、/&或和與与及]|or\b|and\b|hoặc|và|maybe\b|possibly\b)\s*)+/iu;
const DISMISSAL = /^[*_)\]】\s]*(?:(?:is|are) (?:not|wrong|incorrect|false)|isn't|不|是?[錯错]|sai|không)/iu;
const NEGATION = /(?:\bnot|n't|\bnor|\bthan|不是|而非|並非|并非|không phải(?: là)?)[\s*_(]*$/iu;

/** What announces the choice. */
const ANNOUNCEMENT = new RegExp(
  [
    String.raw`(?<!(?:wrong|incorrect) )\b(?:answer|ans|(?:correct|right|best|final|my) (?:option|choice|one))(?: number)?\b[*_' ]*(?:(?:is|would be|should be|must be)\b:?|[:=]|[-–—] )`,
    String.raw`^[*_ ]*(?:option|choice)[*_ ]*:|\bI(?:'d|'ll| would| will)? (?:choose|pick|select|go with)\b|\\boxed|<answer>`,
    `(?<![錯错][誤误]的?)(?:答案|正確的?選項|正确的?选项|正解)(?:的?[編编][號号])?[*_ ]*(?:[應应][該该]?)?[是為为:選选]:?|答:|(?<![不別别])(?:我|故|[應应][該该]?|所以|因此|^)[選选][擇择]?(?![項项])`,
    "(?:đáp án|câu trả lời)(?: đúng| chính xác| cuối cùng)?[*_ ]*(?:là:?|:)|(?<!không )(?<!lựa )chọn",
  ].join("|"),
  "gimu",
);
/** A weaker announcement, which counts only as the reply's last words. */
const CLOSING = /(?:\bit's|\bit is|\bsay|\bso,?|(?<!不)是|(?<!phải )là|^\w+\s*:)\s*([(*]*(?:\d+|[a-z])[)*.。]*)$/iu;
const ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth"];
const ORDINAL = new RegExp(`\\b(?:the )?(${ORDINALS.join("|")}) (?:option|choice|one)\\b`, "gi");
const MARKED_LABEL = new RegExp(
  String.raw`${OPTION_WORD}\s*[(*]*(?:\d+|[a-z])(?![a-z\d])|(?:[(\[【]|\*\*)(?:\d+|[a-z])[.)\]】*]|\b[a-z\d] is (?:the )?(?:correct|right|best)`,
  "giu",
);

/** Words between spaces, so that one text holds another only at word bounds. Signs and decimal points count. */
const spaced = (text: string) =>
  ` ${unitsOf(
    text
      .replace(/(?<=\d)\.(?=\d)/g, "p")
      .replace(/(?<![\p{L}\p{N}])[-−](?=\d)/gu, " minus ")
      .replaceAll("+", " plus "),
  ).join(" ")} `;

const oneOf = (choices: Iterable<number>): Choice => {
  const [choice, rival] = new Set(choices);
  return choice === undefined ? "no choice" : rival === undefined ? choice : "several choices";
};

class ChoiceReader {
  readonly #texts: string[];

  constructor(private readonly options: readonly string[]) {
    this.#texts = options.map(spaced);
  }

  read(reply: string): Choice {
    const listed = /["'](?:ans|answer|choice|答案)["']\s*:\s*\[([^\]]*)\]/i.exec(reply)?.[1];
    if (listed?.includes(",")) return "several choices";
    const text = reply
      .replace(/"(?:option|choice|final_answer)"\s*:/gi, "answer:")
      .replace(ORDINAL, (_, ordinal: string) => `option ${ORDINALS.indexOf(ordinal.toLowerCase()) + 1}`)
      .replace(DRESS, " ")
      .trim();
    const whole = this.#opening(text, true);
    if (whole !== undefined) return whole;
    // The last word counts: a model may change its mind.
    for (const { 0: words, index } of [...text.matchAll(ANNOUNCEMENT)].reverse()) {
      const announced = this.#opening(text.slice(index + words.length).replace(/^[\s']+|<\/answer>|'(?!\p{L})/gu, ""));
      if (announced !== undefined) return announced;
    }
    const choice = this.#byLines(text) ?? this.#mentioned(text);
    const closing = choice === "no choice" && !declines(text) ? CLOSING.exec(text)?.[1] : undefined;
    return (closing ? this.#opening(closing, true) : undefined) ?? choice;
  }

  /** The label that `text` starts with, and what follows it. A number or letter that starts a phrase is none. */
  #label(text: string): { option: number; rest: string } | undefined {
    const [words, named, bracket, label = ""] = LABEL.exec(text) ?? [];
    if (words === undefined) return undefined;
    const rest = text.slice(words.length);
    const numeral = NUMERALS.indexOf(label);
    const option = /\d/.test(label) ? Number(label) - 1 : numeral >= 0 ? numeral : Number.parseInt(label, 36) - 10;
    const own = this.#texts[option];
    if (own === undefined) return undefined;
    const counts = /[個个]$/.test(words) && !named;
    const delimited = named || bracket || LABEL_END.test(rest) || (/^\s/.test(rest) && spaced(rest).startsWith(own));
    return delimited && !counts ? { option, rest } : undefined;
  }

  /** The longest option whose text `line` starts with. */
  #textAtStart(line: string): number | undefined {
    const words = spaced(line);
    const found = this.#texts.filter((text) => text.trim() !== "" && words.startsWith(text));
    const [longest] = found.sort((a, b) => b.length - a.length);
    return longest === undefined ? undefined : this.#texts.indexOf(longest);
  }

  /** A number that is no label chooses the one option that holds it: "95" is "95 degrees". */
  #withNumber(line: string): number | undefined {
    if (!/^\d[\d.,]*$/.test(line.trim())) return undefined;
    const holding = this.#texts.flatMap((text, option) => (text.includes(spaced(line)) ? option : []));
    return holding.length === 1 ? holding[0] : undefined;
  }

  /** The choice that `text` opens with or, if `alone`, consists of. */
  #opening(text: string, alone = false): Choice | undefined {
    const [line = ""] = text.split("\n");
    const label = this.#label(text);
    const bare = label !== undefined && spaced(label.rest.split("\n")[0] ?? "").trim() === "";
    const exact = this.options.findIndex((option, index) =>
      [option, `${index + 1}.${option}`].some((written) => written.normalize("NFKC") === line.trim()),
    );
    const byText = exact >= 0 ? exact : this.#textAtStart(line);
    // The options were shown with numbers, so a bare number is a label even where an option reads the same.
    const numbered = label && /\d/.test(text.slice(0, text.length - label.rest.length));
    if (byText !== undefined && !(numbered && (bare || this.#textAtStart(label.rest) === label.option))) {
      if (exact >= 0 || spaced(line) === this.#texts[byText]) return alone && line !== text ? undefined : byText;
      if (alone) return undefined;
      if (!label) return this.#mentioned(line.split(/[.。;]\s|because|因為|因为/)[0] ?? "");
    }
    if (!label) return alone && line !== text ? undefined : this.#withNumber(line);
    if (DISMISSAL.test(label.rest)) return undefined;
    if (alone) return bare && line === text ? label.option : undefined;
    const joint = LIST_JOINT.exec(label.rest)?.[0];
    const next = joint === undefined ? undefined : this.#label(label.rest.slice(joint.length));
    if (next && /^\s*are\b/.test(next.rest) && DISMISSAL.test(next.rest)) return undefined;
    if (next && next.option !== label.option && !DISMISSAL.test(next.rest)) return "several choices";
    const [rest = ""] = label.rest.split("\n");
    const other = this.#texts.indexOf(spaced(rest));
    const runsOn = new RegExp(String.raw`\s${label.option + 2}[.)]\s*\S`).test(rest) && this.#named(rest).length > 1;
    return runsOn || (other >= 0 && rest.trim() !== "" && other !== label.option) ? "several choices" : label.option;
  }

  /** A choice that starts the reply or is its last line, unless the reply only goes through the options. */
  #byLines(text: string): Choice | undefined {
    const lines = text.split("\n").filter((line) => line.trim() !== "");
    const labelled = lines.flatMap((line) => this.#label(line)?.option ?? []);
    const alone = lines.map((line) => this.#opening(line.trim(), true));
    const standing = alone.filter((choice) => typeof choice === "number");
    if (alone[0] !== undefined || alone.at(-1) !== undefined) return oneOf(standing);
    if (new Set(labelled).size > 1) return "several choices";
    if (this.#label(text)) return this.#opening(text);
    // Without the option's own text, a last line such as "[1] manual.pdf" is a citation.
    const last = this.#label(lines.at(-1) ?? "");
    return last && this.#textAtStart(last.rest) === last.option ? last.option : undefined;
  }

  /** The options whose text stands in `text`, other than as a part of a longer option or after a "not". */
  #named(text: string): number[] {
    let words = spaced(text);
    const named: number[] = [];
    for (const [option, own] of [...this.#texts.entries()].sort((a, b) => b[1].length - a[1].length)) {
      const at = own.trim() === "" ? -1 : words.indexOf(own);
      if (at < 0) continue;
      const before = words
        .slice(0, at)
        .replace(/(?<=\p{sc=Han}) /gu, "")
        .replace(/n t$/, "n't");
      if (!NEGATION.test(before) && !DISMISSAL.test(words.slice(at + own.length))) named.push(option);
      words = words.replaceAll(own, " | ");
    }
    return named;
  }

  #mentioned(text: string): Choice {
    const named = this.#named(text);
    if (declines(text)) return oneOf(named.filter((option) => declines(this.options[option] ?? "")));
    const marked = [...text.matchAll(MARKED_LABEL)].flatMap(({ 0: words, index }) => {
      const label = this.#label(text.slice(index));
      // "[2]" after a statement cites a passage.
      if (!label || words.startsWith("[") || DISMISSAL.test(label.rest) || NEGATION.test(text.slice(0, index)))
        return [];
      return this.#opening(text.slice(index)) === "several choices" ? [label.option, -1] : label.option;
    });
    return oneOf(marked.length > 0 ? marked : named);
  }
}

/** The choice is made at the end, if the start does not make it. */
const CHARACTERS_READ = 4000;

/** The option that a reply chooses, by its number, its letter or its text. */
export function readChoice(reply: string, options: readonly string[]): Choice {
  const text = reply.normalize("NFKC").replaceAll("\r", "");
  const ends =
    text.length > 2 * CHARACTERS_READ ? `${text.slice(0, CHARACTERS_READ)}\n${text.slice(-CHARACTERS_READ)}` : text;
  return new ChoiceReader(options).read(ends);
}
