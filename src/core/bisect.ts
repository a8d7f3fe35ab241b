/** The first whole number from `first` on of which `holds` is true, or else `last`. Once true, it must stay true. */
export function firstWhere(first: number, last: number, holds: (index: number) => boolean): number {
  let [low, high] = [first, last];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
