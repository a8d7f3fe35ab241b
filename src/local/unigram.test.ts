import { Tokenizer as Library } from "@huggingface/tokenizers";
import fc from "fast-check";
import { expect, it } from "vitest";
import { tinyEncoder } from "../../test/support/tiny-encoder.js";
import { seededRandom } from "../core/random.js";
import { openCheckpoint } from "./checkpoint.js";
import { loadTokenizer } from "./tokenizer.js";

it("cuts text as the library's own Unigram model does", async () => {
  const random = seededRandom(1);
  const pieces = "<s> <unk> ▁ a b ab ba ▁a aba bab 渡 渡輪 輪港 𠮷 𠮷a".split(" ");
  const definition = {
    added_tokens: [{ id: pieces.length, content: "<mask>", special: true }],
    normalizer: null,
    pre_tokenizer: { type: "Metaspace" },
    model: { type: "Unigram", unk_id: 1, vocab: pieces.map((piece) => [piece, -1 - 9 * random()]) },
    post_processor: null,
    decoder: { type: "Metaspace" },
  };
  const ours = await loadTokenizer(await openCheckpoint(tinyEncoder({ files: { "tokenizer.json": definition } })));
  const library = new Library(definition, {});
  const unit = fc.constantFrom("a", "b", " ", "渡", "輪", "港", "𠮷", "😀", "z", "<mask>");
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 20 }), (text) => {
      expect(ours.encode(text).ids).toEqual(library.encode(text).ids);
    }),
  );
  expect(ours.decode(ours.encode("ab 渡輪").ids)).toBe("ab 渡輪");
});
