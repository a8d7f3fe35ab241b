import { Tokenizer as Library } from "@huggingface/tokenizers";
import { messageOf } from "../core/errors.js";
import { digestOf, sha256 } from "../core/hash.js";
import { type Checkpoint, refusal } from "./checkpoint.js";
import { fillUnigram } from "./unigram.js";

type Token = string | { content: string; special?: boolean };

/** tokenizer_config.json, over special_tokens_map.json. */
interface TokenizerSettings extends Record<string, unknown> {
  added_tokens_decoder?: Record<string, Exclude<Token, string>>;
  add_prefix_space?: boolean;
  do_lower_case?: boolean;
  model_max_length?: number;
}

export interface Tokenizer {
  settings: TokenizerSettings;
  /** Of everything that decides its tokens. */
  digest: string;
  /** `bos_token`, `eos_token`, `cls_token` and so on, as text. */
  specialTokens: Record<string, string>;
  encode(
    text: string,
    options?: { text_pair?: string; add_special_tokens?: boolean; return_token_type_ids?: boolean },
  ): { ids: number[]; tokens: string[]; token_type_ids?: number[] };
  /** The exact text, without special tokens. */
  decode(ids: number[]): string;
  idOf(token: string): number | undefined;
}

const BERT_TOKENS = {
  unk_token: "[UNK]",
  cls_token: "[CLS]",
  sep_token: "[SEP]",
  pad_token: "[PAD]",
  mask_token: "[MASK]",
};
const ROBERTA_TOKENS = {
  unk_token: "<unk>",
  cls_token: "<s>",
  sep_token: "</s>",
  pad_token: "<pad>",
  mask_token: "<mask>",
};
const GPT2_TOKENS = { bos_token: "<|endoftext|>", eos_token: "<|endoftext|>" };
/** What each family's tokenizer class assumes where its files are silent. */
const USUAL_TOKENS: Record<string, Record<string, string>> = {
  bert: BERT_TOKENS,
  distilbert: BERT_TOKENS,
  roberta: ROBERTA_TOKENS,
  "xlm-roberta": ROBERTA_TOKENS,
  gpt2: GPT2_TOKENS,
};

const QWEN_WORDS = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;

const linesOf = (text: string) => text.replace(/\r?\n$/, "").split(/\r?\n/);

/** What tokenizer.json would hold, for a checkpoint that has only vocab.json and merges.txt, or vocab.txt. */
async function fromVocabulary(
  checkpoint: Checkpoint<unknown>,
  family: string,
  settings: TokenizerSettings,
  special: Record<string, string>,
) {
  const [pairs, merges] = await Promise.all([
    checkpoint.json<Record<string, number>>("vocab.json"),
    checkpoint.text("merges.txt"),
  ]);
  const pieces = await checkpoint.text("vocab.txt");
  const vocab = merges ? pairs : pieces && Object.fromEntries(linesOf(pieces).map((piece, id) => [piece, id]));
  if (!vocab) throw refusal(checkpoint.name, "it has no tokenizer.json, vocab.json with merges.txt, or vocab.txt");

  const added = (await checkpoint.json<Record<string, number>>("added_tokens.json")) ?? {};
  const added_tokens = [
    ...Object.entries(added).map(([content, id]) => ({ id, content })),
    ...Object.values(special).map((content) => ({ id: vocab[content] ?? added[content], content, special: true })),
    ...Object.entries(settings.added_tokens_decoder ?? {}).map(([id, token]) => ({ id: Number(id), ...token })),
  ].filter(({ id }) => id !== undefined);
  const [cls, sep] = [special.cls_token, special.sep_token].map((token) => token && [token, vocab[token]]);

  if (!merges) {
    const { do_lower_case: lowercase = true, tokenize_chinese_chars = true, strip_accents = null } = settings;
    return {
      added_tokens,
      normalizer: {
        type: "BertNormalizer",
        clean_text: true,
        handle_chinese_chars: tokenize_chinese_chars,
        strip_accents,
        lowercase,
      },
      pre_tokenizer: { type: "BertPreTokenizer" },
      model: { type: "WordPiece", vocab, unk_token: special.unk_token, continuing_subword_prefix: "##" },
      post_processor: { type: "BertProcessing", cls, sep },
      decoder: { type: "WordPiece", prefix: "##" },
    };
  }
  const isQwen = family.startsWith("qwen");
  const bytes = { type: "ByteLevel", add_prefix_space: settings.add_prefix_space ?? false, use_regex: !isQwen };
  const qwenWords = { type: "Split", pattern: { Regex: QWEN_WORDS }, behavior: "Isolated", invert: false };
  return {
    added_tokens,
    normalizer: isQwen ? { type: "NFC" } : null,
    pre_tokenizer: isQwen ? { type: "Sequence", pretokenizers: [qwenWords, bytes] } : bytes,
    model: { type: "BPE", vocab, merges: linesOf(merges).filter((line) => line && !line.startsWith("#version")) },
    post_processor: family === "roberta" ? { type: "RobertaProcessing", cls, sep } : null,
    decoder: bytes,
  };
}

/** What BERT reads one character at a time. */
const IDEOGRAPH =
  /[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\u{20000}-\u{2a6df}\u{2a700}-\u{2ceaf}\u{2f800}-\u{2fa1f}]/gu;

interface Splitter {
  type: string;
  individual_digits?: boolean;
  pretokenizers?: Splitter[];
}

/** The library splits off only ASCII digits, where the model was trained with ², ½ and ５ split off too. */
function withAllDigits(splitter: Splitter | null): unknown {
  if (splitter?.pretokenizers) return { ...splitter, pretokenizers: splitter.pretokenizers.map(withAllDigits) };
  if (splitter?.type !== "Digits") return splitter;
  const Regex = splitter.individual_digits ? String.raw`\p{N}` : String.raw`\p{N}+`;
  return { type: "Split", pattern: { Regex }, behavior: "Isolated", invert: false };
}

function libraryOf(definition: string, settings: TokenizerSettings) {
  const parts = JSON.parse(definition);
  const { vocab, unk_id, byte_fallback } = parts.model;
  const isPlainUnigram = Array.isArray(vocab) && Number.isInteger(unk_id) && !byte_fallback;
  if (isPlainUnigram) parts.model.vocab = vocab.slice(0, unk_id + 1);
  const library = new Library({ ...parts, pre_tokenizer: withAllDigits(parts.pre_tokenizer) }, settings);
  if (isPlainUnigram) fillUnigram(library.model, vocab);
  // The library misses the ideographs that take two UTF-16 units, which are common in names.
  if (parts.normalizer?.type === "BertNormalizer") {
    library.normalizer.tokenize_chinese_chars = (text: string) => text.replace(IDEOGRAPH, " $& ");
  }
  return library;
}

export async function loadTokenizer(checkpoint: Checkpoint<{ model_type?: unknown }>): Promise<Tokenizer> {
  const family = String(checkpoint.config.model_type);
  const [map, config, stored] = await Promise.all([
    checkpoint.json<TokenizerSettings>("special_tokens_map.json"),
    checkpoint.json<TokenizerSettings>("tokenizer_config.json"),
    checkpoint.text("tokenizer.json"),
  ]);
  const settings: TokenizerSettings = { ...map, ...config };
  const specialTokens = { ...USUAL_TOKENS[family] };
  for (const [key, token] of Object.entries(settings) as [string, Token | null][]) {
    const content = typeof token === "string" ? token : token?.content;
    if (key.endsWith("_token") && content) specialTokens[key] = content;
  }
  const definition = stored ?? JSON.stringify(await fromVocabulary(checkpoint, family, settings, specialTokens));
  try {
    const library = libraryOf(definition, { ...settings, ...specialTokens });
    return {
      settings,
      specialTokens,
      digest: digestOf(sha256(definition), settings),
      encode: (text, options) => library.encode(text, options),
      // The library's clean-up would take the space out of "x ." and "a 's".
      decode: (ids) =>
        ids.length === 0 ? "" : library.decode(ids, { skip_special_tokens: true, clean_up_tokenization_spaces: false }),
      idOf: (token) => library.token_to_id(token),
    };
  } catch (error) {
    throw refusal(checkpoint.name, `its tokenizer cannot be loaded (${messageOf(error)})`);
  }
}
