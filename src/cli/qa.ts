import type { Command } from "commander";
import type { RetrievalEvalOptions } from "../api/qa.js";
import { DEFAULT_CHUNK_CHARACTERS, DEFAULT_EMBEDDINGS, DEFAULT_RERANKER, SEARCH_TYPES } from "../retrieval/settings.js";
import { parseNumber, withCallOptions, withRunOptions } from "./options.js";
import type { OutputFlags } from "./output.js";

/** The flags of `RetrievalOptions`, but for those that `withCallOptions` adds. */
const withRetrievalOptions = (command: Command): Command =>
  command
    .optionsGroup("Retrieval:")
    .option("--search <type>", `${SEARCH_TYPES.join(", ")} (default: hybrid)`)
    .option("--embeddings <model>", `hf: or an API's embedding model (default: ${DEFAULT_EMBEDDINGS})`)
    .option("--reranker <model>", `the cross-encoder of --search rerank (default: ${DEFAULT_RERANKER})`)
    .option(
      "--chunk-size <characters>",
      `the longest passage (default: ${DEFAULT_CHUNK_CHARACTERS}, or a SQuAD file's paragraphs)`,
      parseNumber,
    );

export function addQa(program: Command): void {
  const command = program
    .command("qa")
    .description("evaluate question answering over documents")
    .argument("<set>", "a question set: akasha's JSON, or a file in SQuAD's layout")
    .option("--docs <sources...>", "files, folders or URLs (default: a SQuAD file's own paragraphs)")
    .requiredOption("--retrieval-only", "measure only the search, with no language model");
  withRunOptions(withCallOptions(withRetrievalOptions(command))).action(
    async (set: string, flags: RetrievalEvalOptions & OutputFlags) => {
      const [{ evaluateRetrieval }, { printRun }] = await Promise.all([import("../api/qa.js"), import("./output.js")]);
      await printRun(flags, (control) => evaluateRetrieval({ ...flags, ...control, set }));
    },
  );
}
