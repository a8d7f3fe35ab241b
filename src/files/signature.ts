/** What the first bytes show. "compound" is the container of old Office files and of locked new ones. */
export function containerOf(bytes: Buffer): "zip" | "compound" | undefined {
  const signature = bytes.toString("hex", 0, 4);
  if (signature === "504b0304") return "zip";
  return signature === "d0cf11e0" ? "compound" : undefined;
}
