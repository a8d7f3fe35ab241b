/** SentencePiece's penalty for a character that no piece covers. */
const UNKNOWN_PENALTY = 10;

/** What the tokenizer library's Unigram model holds. */
interface UnigramModel {
  vocab: string[];
  tokens_to_ids: Map<string, number>;
  encode(words: string[]): string[];
}

/**
 * Gives the library's Unigram model, made with only the first few pieces, all of them. For the 250,000 pieces of a multilingual
 * model the library would spend over a second on a trie, longer than the rest of a search; a plain map does as well.
 */
export function fillUnigram(model: UnigramModel, pieces: readonly [piece: string, score: number][]): void {
  const ids = model.tokens_to_ids;
  const scores = new Float64Array(pieces.length);
  /** By first UTF-16 unit. It spares most look-ups in scripts whose pieces are short. */
  const longest = new Uint16Array(2 ** 16);
  let unknownScore = 0;
  for (let id = 0; id < pieces.length; id++) {
    const [piece, score] = pieces[id] as [string, number];
    const first = piece.charCodeAt(0);
    ids.set(piece, id);
    scores[id] = score;
    longest[first] = Math.max(longest[first] ?? 0, piece.length);
    unknownScore = Math.min(unknownScore, score - UNKNOWN_PENALTY);
  }
  const vocabulary = pieces.map(([piece]) => piece);
  // The added tokens are there already.
  model.vocab = Object.assign(vocabulary, model.vocab);

  /** The likeliest way to cut the word, by Viterbi's algorithm. */
  function cut(word: string): string[] {
    const best = new Array<number>(word.length + 1).fill(Number.NEGATIVE_INFINITY);
    const starts = new Array<number>(word.length + 1).fill(0);
    best[0] = 0;
    for (let start = 0, step = 1; start < word.length; start += step) {
      step = (word.codePointAt(start) as number) > 0xffff ? 2 : 1;
      const reach = Math.min(word.length, start + Math.max(step, longest[word.charCodeAt(start)] as number));
      for (let end = start + step; end <= reach; end++) {
        const id = ids.get(word.slice(start, end));
        const score = (id === undefined ? undefined : scores[id]) ?? (end === start + step ? unknownScore : undefined);
        if (score === undefined || (best[start] as number) + score <= (best[end] as number)) continue;
        best[end] = (best[start] as number) + score;
        starts[end] = start;
      }
    }
    const found: string[] = [];
    for (let end = word.length; end > 0; end = starts[end] as number) found.push(word.slice(starts[end], end));
    return found.reverse();
  }
  model.encode = (words) => words.flatMap(cut);
}
