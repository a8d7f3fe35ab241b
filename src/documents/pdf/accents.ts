import { onOneLine, overlapX, type Piece, widthOf } from "./geometry.js";

/** How many glyphs from its letter an accent may be drawn. */
const REACH = 12;
const ACCENTS = "´`¨ˆ˜¯˘˙˚˝ˇ¸";
const COMBINING = "\u0301\u0300\u0308\u0302\u0303\u0304\u0306\u0307\u030a\u030b\u030c\u0327";

/** Flags the glyphs that must each be a piece, since an accent may belong to one of them. */
export function nearAccents(codes: Int32Array): Uint8Array {
  const flags = new Uint8Array(codes.length);
  for (const accent of ACCENTS) {
    const code = accent.charCodeAt(0);
    for (let at = codes.indexOf(code); at >= 0; at = codes.indexOf(code, at + 1))
      flags.fill(1, Math.max(0, at - REACH), at + REACH);
  }
  return flags;
}

/** TeX draws é as an accent over an e. This gives each such accent to the letter under it, both being pieces. */
export function withAccentsPlaced(pieces: Piece[]): Piece[] {
  return pieces.filter((accent, index) => {
    const mark = accent.text.length === 1 ? COMBINING[ACCENTS.indexOf(accent.text)] : undefined;
    if (!mark) return true;
    const isUnder = (piece: Piece) => overlapX(piece, accent) > widthOf(accent) / 2 && onOneLine(piece, accent);
    const letter = pieces
      .slice(Math.max(0, index - REACH), index + REACH)
      .find((piece) => isUnder(piece) && /^[a-zı]\p{M}*$/iu.test(piece.text));
    if (!letter) return true;
    letter.text = letter.text.replace("ı", "i") + mark;
    if (pieces[index + 1] === letter) letter.gap = accent.gap;
    return false;
  });
}
