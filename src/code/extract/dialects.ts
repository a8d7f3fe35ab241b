import type { Language } from "../../sandbox/sandbox.js";
import { goImports } from "../../sandbox/toolchains/go-source.js";
import { closingBrace, type Item, itemsOf, masked } from "./braces.js";

/** What extraction needs to know of one language. The patterns read an item's masked code. */
export interface Dialect {
  /** What its fences are marked with. */
  tags: readonly string[];
  /** Their first group is the name that an item defines. */
  definitions: readonly RegExp[];
  imports: RegExp;
  /** What models add to show or test their answer, besides `main`. */
  demonstration?: RegExp;
  /** Statements at the top level run. */
  script?: boolean;
  /** A block's items as they would stand beside the prompt's function. */
  items?(source: string, entryPoint: string): Item[];
  /** The program. `imports` begins with the prompt's. */
  assemble?(imports: Item[], others: Item[], prompt: string): string;
}

export const joined = (items: readonly Item[]): string => `${items.map(({ text }) => text).join("\n")}\n`;

/** The name before the first parenthesis, in a language that puts the type first. */
const TYPED_FUNCTION = /^(?:@\w+(?:\([^)]*\))?\s+)*(?!return\b|else\b)[\w:][^(){};=]*?[\s*&>\]](\w+)\s*\([^{;]*\{/;
const TYPED_VARIABLE = /^(?!return\b)\w[^(){};=]*?[\s*&>\]](\w+)\s*(?:\[[^\]]*\]\s*)*=/;

const script = (language: "js" | "ts"): Dialect => ({
  tags: ["js", "javascript", "node", "jsx", "ts", "typescript", "tsx"],
  definitions: [
    /^(?:async\s+)?function\s*\*?\s*([\w$]+)[^;]*\{/,
    /^(?:abstract\s+|const\s+(?=enum))?(?:const|let|var|class|type|interface|enum)\s+([\w$]+)/,
  ],
  // A script cannot import, and the tests declare `assert` and `require` themselves.
  imports: /^(?:const|let|var)\s+(?!assert\b)[^=]*=\s*require\(/,
  demonstration: /^(?:import\b|export\b|module\.exports|exports\.|declare\b|console\.|(?:const|let|var)\s+assert\b)/,
  script: true,
  items: (source) =>
    itemsOf(
      source.replace(/^export\s+(?:default\s+)?(?=function|const|let|class|type|interface|enum)/gm, ""),
      language,
    ),
});

/** Go refuses an import that is repeated or unused. */
function assembleGo(imports: Item[], others: Item[], prompt: string): string {
  const code = others.map((item) => item.code).join("\n");
  const used = goImports(joined(imports)).filter(({ alias, path }) => {
    const name = alias ?? path.replace(/\/v\d+$/, "").replace(/.*\//, "");
    return name === "." || name === "_" || code.split(/[^\w.]+/).some((word) => word.startsWith(`${name}.`));
  });
  const lines = new Set(used.map(({ alias, path }) => `import ${alias ? `${alias} ` : ""}"${path}"`));
  return [/^package .*/m.exec(prompt)?.[0], ...lines, joined(others)].join("\n");
}

/** Rust refuses a name that is imported twice, so the later import of it is kept. */
function assembleRust(imports: Item[], others: Item[]): string {
  const namesOf = ({ code }: Item) => code.match(/\w+(?=\s*[,};])/g) ?? [];
  const kept = imports.filter((item, index) => {
    const later = imports.slice(index + 1).flatMap(namesOf);
    return namesOf(item).length === 0 || !namesOf(item).every((name) => later.includes(name));
  });
  const isInnerAttribute = ({ code }: Item) => code.startsWith("#![");
  return joined([...kept.filter(isInnerAttribute), ...kept.filter((item) => !isInnerAttribute(item)), ...others]);
}

const JAVA_TYPE = /^(?:@\w+\s+)*(?:\w+\s+)*?(?:class|interface|enum|record)\s+(\w+)/;

/** The members of the class that holds the function, under whatever name, and the other classes as nested ones. */
function javaItems(source: string, entryPoint: string): Item[] {
  return itemsOf(source, "java").flatMap((item) => {
    const name = JAVA_TYPE.exec(item.code)?.[1];
    if (!name) return item;
    const text = item.text.replace(new RegExp(`\\b${name}\\b`, "g"), "Problem");
    const code = masked(text, "java");
    const end = closingBrace(code, 0);
    const members = itemsOf(text.slice(code.indexOf("{") + 1, end < 0 ? undefined : end), "java");
    const names = members.map((member) => TYPED_FUNCTION.exec(member.code)?.[1]);
    if (name === "Problem" || names.includes(entryPoint)) return members;
    if (names.includes("main")) return [];
    return /^[^{]*\bstatic\b/.test(item.code) ? item : { ...item, text: `static\n${item.text}` };
  });
}

export const DIALECTS: Record<Language, Dialect> = {
  js: script("js"),
  ts: script("ts"),
  go: {
    tags: ["go", "golang"],
    definitions: [/^(?:func|type|var|const)\s+(\w+)/],
    imports: /^(?:import|package)\b/,
    demonstration: /^func\s+(?:Test|Example|Benchmark)\w*\s*\((?:\)|\w+ \*testing)/,
    assemble: assembleGo,
  },
  java: {
    tags: ["java"],
    definitions: [JAVA_TYPE, TYPED_FUNCTION, TYPED_VARIABLE],
    imports: /^import\b/,
    demonstration: /^(?:package\b|@Test\b|import\s+(?:static\s+)?org\.junit)/,
    items: javaItems,
    assemble: (imports, others) => `${joined(imports)}class Problem {\n${joined(others)}}\n`,
  },
  cpp: {
    tags: ["cpp", "c++", "cc", "cxx", "c"],
    definitions: [/^(?:struct|class|union|enum)\s+(\w+)[^(;]*\{/, TYPED_FUNCTION, TYPED_VARIABLE],
    imports: /^(?:#\s*include\b|using\s+namespace\b)/,
  },
  rs: {
    tags: ["rust", "rs"],
    definitions: [
      /^(?:#\[[^\]]*\]\s*)*(?:pub(?:\(\w+\))?\s+)?(?:const\s+(?=fn))?(?:fn|struct|enum|const|static|type|trait)\s+(\w+)/,
    ],
    imports: /^(?:use\b|#!\[)/,
    demonstration: /^#\[(?:cfg\(test\)|test)\]/,
    assemble: assembleRust,
  },
};
