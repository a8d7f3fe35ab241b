import { totalmem } from "node:os";
import { refusal } from "./checkpoint.js";

/** The machine's memory, or the container's. */
export const memoryBytes = (): number => Math.min(totalmem(), process.constrainedMemory() || totalmem());

/** Refuses weights that would leave too little memory to compute in. */
export function checkMemory(name: string, weightBytes: number): void {
  const neededBytes = weightBytes * 1.25;
  if (neededBytes <= memoryBytes()) return;
  const [needed, present] = [neededBytes, memoryBytes()].map((bytes) => (bytes / 2 ** 30).toFixed(1));
  throw refusal(name, `in full precision it needs about ${needed} GB of memory, and this machine has ${present} GB`);
}
