const FULL_PATH = /^(?:~?\/|[A-Za-z]:\\)/;

/** A full path cut to its file and folder, for showing. Any other text stays as it is. */
export function shortPath(text: string): string {
  const parts = FULL_PATH.test(text) ? text.split(/[\\/]/) : [];
  return parts.length > 3 ? `…/${parts.slice(-2).join("/")}` : text;
}
