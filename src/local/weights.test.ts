import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../../test/support/files.js";
import { safetensorsFile } from "../../test/support/safetensors.js";
import { packagePath } from "../files/places.js";
import { openCheckpoint } from "./checkpoint.js";
import { readTensor } from "./stored-tensor.js";
import { openWeights } from "./weights.js";

async function weightsOf(files: Record<string, string | Uint8Array>, folder = scratchFolder()) {
  for (const [file, content] of Object.entries({ "config.json": "{}", ...files }))
    writeFileSync(join(folder, file), content);
  const weights = await openWeights(await openCheckpoint(folder), "model.");
  return { ...weights, values: async (name: string) => [...(await readTensor(weights.get(name)))] };
}

const torchFile = (layout: string) => readFileSync(packagePath("test", "fixtures", "torch", `${layout}.bin`));
const single = (value: number) => safetensorsFile({ a: { shape: [1], values: Float32Array.of(value) } });

test("safetensors: shards, 16-bit types and the body's prefix", async () => {
  const { values } = await weightsOf({
    "model.safetensors.index.json": JSON.stringify({ weight_map: { a: "1.safetensors", b: "2.safetensors" } }),
    "1.safetensors": single(0.25),
    "2.safetensors": safetensorsFile({
      "model.half": { shape: [4], type: "F16", values: Uint16Array.of(0x3c00, 0xc100, 0x0001, 0x7bff) },
      brain: { shape: [2], type: "BF16", values: Uint16Array.of(0x3fc0, 0xc2f7) },
    }),
  });
  expect(await values("a")).toEqual([0.25]);
  expect(await values("half")).toEqual([1, -2.5, 2 ** -24, 65504]);
  expect(await values("brain")).toEqual([1.5, -123.5]);
});

// Each file is torch.save of views of arange(24).reshape(4, 6), with integer and boolean tensors among them.
test.each(["zip", "legacy"])("pytorch_model.bin, %s layout: shared storage, offsets and strides", async (layout) => {
  const { values, get } = await weightsOf({ "pytorch_model.bin": torchFile(layout) });
  const all = [...Array(24).keys()];
  expect(await values("whole")).toEqual(all);
  expect(await values("tied")).toEqual(all);
  expect(await values("rows")).toEqual(all.slice(12));
  expect(await values("columns")).toEqual([1, 2, 7, 8, 13, 14, 19, 20]);
  expect((await values("turned")).slice(0, 6)).toEqual([0, 6, 12, 18, 1, 7]);
  expect(await values("half")).toEqual(all.map((value) => value / -4));
  expect(await values("brain")).toEqual(all.map((value) => value * 256));
  expect(await values("parameter")).toEqual([0.5, 1.5]);
  expect(() => get("steps")).toThrow(/type I64/);
});

test("what a pickle names is refused and never run", async () => {
  const marker = join(scratchFolder(), "ran");
  const call = Buffer.from(`cos\nsystem\n(Vtouch ${marker}\ntR.`);
  const file = Buffer.concat([torchFile("legacy").subarray(0, 15), call]);
  await expect(weightsOf({ "pytorch_model.bin": file })).rejects.toThrow(/more than weights \(os\.system\)/);
  expect(existsSync(marker)).toBe(false);
});

test.each([
  ["model.safetensors", single(1).subarray(0, -1), /ends early/],
  ["model.safetensors", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", /git lfs pull/],
  ["model.safetensors", "", /ends early/],
  ["pytorch_model.bin", torchFile("legacy").subarray(0, -1), /ends early/],
  ["pytorch_model.bin", torchFile("zip").subarray(0, 2000), /Cannot read the weights/],
  ["pytorch_model.bin", "<html>Sign in to download</html>", /not saved by torch/],
])("a damaged %s is named (%#)", async (file, content, message) => {
  await expect(weightsOf({ [file]: content })).rejects.toMatchObject({
    kind: "usage",
    message: expect.stringMatching(message),
  });
});

test("the digest follows the content when a folder is saved over", async () => {
  const folder = scratchFolder();
  const first = await weightsOf({ "model.safetensors": single(1) }, folder);
  expect((await weightsOf({ "model.safetensors": single(1) })).digest).toBe(first.digest);
  expect((await weightsOf({ "model.safetensors": single(2) }, folder)).digest).not.toBe(first.digest);
});
