import { type FileRecord, readRecords, requiredText } from "../../src/files/records.js";
import { outsideData } from "./files.js";

/** NQ301's answers (Kamalloo et al., ACL 2023), with the labels that its annotators gave and the gold answers. */
export async function nq301() {
  const read = (name: string) => readRecords(outsideData("judgements", `NQ301_${name}.tsv`));
  const questionOf = (record: FileRecord) => requiredText(record, "Question");
  const gold = new Map((await read("BEM")).map((record) => [questionOf(record), requiredText(record, "Gold answers")]));
  return (await read("human")).map((record) => ({
    question: questionOf(record),
    references: gold.get(questionOf(record))?.split(" | "),
    candidate: requiredText(record, "Model answer"),
    label: requiredText(record, "Acceptable?"),
  }));
}
