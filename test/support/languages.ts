import type { Language } from "../../src/sandbox/sandbox.js";
import { jsonLines, scratchFile } from "./files.js";

export const LANGUAGES = ["js", "ts", "go", "java", "cpp", "rs"] as const;

const SCRIPT_TESTS = `const assert = require('node:assert');\nfunction test() { assert.deepEqual(shout("a}"), "A}"); }\ntest();`;

/** One task in MultiPL-E's layout: `shout` gives its text in capitals. */
export const TASKS: Record<Language, { prompt: string; tests: string; stop_tokens: string[] }> = {
  js: { prompt: "// In capitals\nfunction shout(text){\n", tests: SCRIPT_TESTS, stop_tokens: ["\nfunction "] },
  ts: {
    prompt: "// In capitals\nfunction shout(text: string): string {\n",
    tests: `declare var require: any;\n${SCRIPT_TESTS}`,
    stop_tokens: ["\nfunction "],
  },
  go: {
    prompt:
      'package shout_test\n\nimport (\n    "testing"\n    "fmt"\n)\n\n// In capitals\nfunc shout(text string) string {\n',
    tests: 'func TestShout(t *testing.T) {\n\tif fmt.Sprint(shout("a}")) != "A}" {\n\t\tt.Errorf("no")\n\t}\n}\n',
    stop_tokens: ["\nfunc"],
  },
  java: {
    prompt:
      "import java.util.*;\nimport org.javatuples.*;\nclass Problem {\n    // In capitals\n    public static String shout(String text) {\n",
    tests: '    }\n    public static void main(String[] args) {\n    assert(shout("a}").equals("A}"));\n    }\n\n}\n',
    stop_tokens: ["\n    }\n"],
  },
  cpp: {
    prompt: "#include<assert.h>\n#include<bits/stdc++.h>\n// In capitals\nstd::string shout(std::string text) {\n",
    tests: '}\nint main() {\n    assert(shout("a}") == "A}");\n}\n',
    stop_tokens: ["\n}"],
  },
  rs: {
    prompt: "use std::collections::HashMap;\n\n/// In capitals\nfn shout(text: String) -> String {\n",
    tests: '}\n\nfn main() {\n    assert_eq!(shout(String::from("a}")), "A}");\n}\n',
    stop_tokens: ["\n}"],
  },
};

export const problemsFile = (language: Language): string =>
  scratchFile("problems.jsonl", jsonLines([{ name: "shout", ...TASKS[language] }]));

const fenced = (tag: string, code: string) =>
  `Here is the code, and it's short:\n\n\`\`\`${tag}\n${code}\n\`\`\`\nDone.`;

const scriptReplies = (tag: string, type: string) => [
  fenced(tag, "  return text.toUpperCase();"),
  fenced(
    tag,
    `const assert = require("assert");
const table = {}
table["{"] = "{"
export function shout(text${type}) {
  return table[text] ?? upper(text.replace(/['{]/g, ""))
}
const upper = (text${type}) =>
  text.toUpperCase()
const result = shout(undefined)
console.log(result)
module.exports = { shout };`,
  ),
  `<think>\n\`\`\`\nfunction shout() {}\n\`\`\`</think>Here is one:\nconst shout = (text${type}) => text.toUpperCase();\nIt's short.`,
  `${fenced(tag, `function up(text${type}) { return text.toUpperCase(); }`)}\n${fenced(tag, `function shout(text${type}) { return up(text); }`)}\n${fenced(tag, 'console.log(shout("a"));')}`,
];

/** Right answers, in the forms that chat models give them. */
export const CHAT_REPLIES: Record<Language, string[]> = {
  js: scriptReplies("javascript", ""),
  ts: scriptReplies("typescript", ": string"),
  go: [
    fenced("go", 'import "strings"\n\treturn strings.ToUpper(text)\n}'),
    fenced(
      "go",
      `package main
import (
\t"fmt"
\t"os"
\t"strings"
\t"testing"
)
func shout(text string) string {
\treturn strings.ToUpper(text) // not os.Args
}
func main() { fmt.Println(shout(os.Args[1])) }
func TestShout(t *testing.T) {}`,
    ),
  ],
  java: [
    fenced("java", "        return text.toUpperCase();"),
    fenced(
      "java",
      "import java.util.Locale;\npublic static String shout(String text)\n{\n  return text.toUpperCase(Locale.ROOT);\n}",
    ),
    fenced(
      "java",
      `package example;
import java.util.*;
import java.util.function.Function;
public class Solution {
    private static final char OPEN = '{';
    public static String shout(String text) { return Solution.UP.apply(new Box(text).text); }
    static Function<String, String> UP = String::toUpperCase;
    public static void main(String[] args) { System.out.println(shout(missing)); }
}
class Box { String text; Box(String text) { this.text = text; } }`,
    ),
    "Here is the class:\nclass Problem {\n  public static String shout(String text) { return text.toUpperCase(); }\n  public static void main(String[] args) {\n    assert(shout(",
  ],
  cpp: [
    fenced("cpp", "    for (auto &c : text) c = toupper(c);\n    return text;"),
    fenced(
      "c++",
      `#include <bits/stdc++.h>
#include <string>
using namespace std;
template <typename T>
T up(T c) { return c == '{' ? c : toupper(c); }
string shout(string text)
{
    for (auto &c : text) c = up(c);
    return text;
}
int main() { cout << shout(missing); }`,
    ),
  ],
  rs: [
    fenced("rust", "text.to_uppercase()"),
    fenced(
      "rust",
      `use std::collections::{HashMap, HashSet};
fn same<'a>(text: &'a str) -> &'a str { text }
pub fn shout(text: String) -> String { same(&text).to_uppercase() }
fn main() { println!("{}", shout(missing)); }
#[cfg(test)]
mod tests { }`,
    ),
  ],
};
