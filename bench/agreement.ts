/** Fails unless both sides computed the same figures, and says for the table how near they are. */
export function checkAgreement(ours: number[], theirs: number[], tolerance: number): string {
  if (ours.length !== theirs.length) throw new Error(`We gave ${ours.length} figures and the peer ${theirs.length}.`);
  const gap = Math.max(...ours.map((value, index) => Math.abs(value - Number(theirs[index]))));
  if (!(gap < tolerance)) throw new Error(`A figure differs from the peer's by ${gap}.`);
  return `largest difference ${gap.toExponential(0)}`;
}
