import { create, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import {
  type AttributeProtoSchema,
  AttributeProto_AttributeType as AttributeType,
  TensorProto_DataLocation as DataLocation,
  TensorProto_DataType as DataType,
  ModelProtoSchema,
  type NodeProtoSchema,
  type TensorProtoSchema,
  type ValueInfoProtoSchema,
} from "onnx-buf";
import { type EngineSettings, openEngine, type Session, startSession } from "./engine.js";
import { planWeightFile } from "./weight-file.js";
import type { Weights } from "./weights.js";

/** The name of a value in the graph. */
export type Value = string;

/** Added to a score, it makes its weight in attention exactly zero. */
export const MASKED = -1e30;

/** A bare number is an integer. */
type Attribute = number | number[] | string | { float: number };
type Attributes = Record<string, Attribute>;
type ElementType = "float32" | "int32" | "int64";

/** Writes an ONNX graph, in opset 21. Operators of the engine's own domain are named `com.microsoft.NAME`. */
export interface Graph {
  /** A string in the shape names a size that varies. */
  input(name: string, type: ElementType, shape: (number | string)[]): Value;
  /** Outputs are float32. */
  output(name: string, value: Value): void;
  /** A tensor of the checkpoint as float32. `shape`, if given, is checked against the one that is stored. */
  weight(name: string, shape?: number[]): Value;
  /** A float32 constant. */
  floats(values: Float32Array<ArrayBuffer>, shape: number[]): Value;
  /** An int64 constant. */
  integers(values: number[]): Value;
  /** An input that is left out is "". */
  node(operator: string, inputs: Value[], attributes?: Attributes): Value;
  /** An operator with several outputs. */
  nodes(operator: string, inputs: Value[], outputCount: number, attributes?: Attributes): Value[];
  /** A size of 0 is kept as it is, and one of -1 is what remains. */
  reshape(value: Value, ...shape: number[]): Value;
  /** The rows of `value` that `indices` names, in its shape. */
  gather(value: Value, indices: Value): Value;
  /** torch's `Linear` on a matrix of rows: `NAME.weight`, and `NAME.bias` where there is one. */
  linear(rows: Value, name: string): Value;
  /** The activation that a config.json names, or nothing if it is not implemented. */
  activation(name: string, value: Value): Value | undefined;
}

interface Parts {
  node: MessageInitShape<typeof NodeProtoSchema>[];
  input: MessageInitShape<typeof ValueInfoProtoSchema>[];
  output: MessageInitShape<typeof ValueInfoProtoSchema>[];
  initializer: MessageInitShape<typeof TensorProtoSchema>[];
}

const ELEMENT_TYPES = { float32: DataType.FLOAT, int32: DataType.INT32, int64: DataType.INT64 };

function attributeOf([name, value]: [string, Attribute]): MessageInitShape<typeof AttributeProtoSchema> {
  if (typeof value === "number") return { name, type: AttributeType.INT, i: BigInt(value) };
  if (typeof value === "string") return { name, type: AttributeType.STRING, s: new TextEncoder().encode(value) };
  if (Array.isArray(value)) return { name, type: AttributeType.INTS, ints: value.map(BigInt) };
  return { name, type: AttributeType.FLOAT, f: value.float };
}

function describe(name: string, type: ElementType, shape?: (number | string)[]) {
  const dim = shape?.map((size) => ({
    value:
      typeof size === "string"
        ? { case: "dimParam" as const, value: size }
        : { case: "dimValue" as const, value: BigInt(size) },
  }));
  const tensor = { elemType: ELEMENT_TYPES[type], shape: dim && { dim } };
  return { name, type: { value: { case: "tensorType" as const, value: tensor } } };
}

/** Lets `build` write a graph over the weights, converts those that it used, and starts it. */
export async function openGraph(
  weights: Weights,
  settings: EngineSettings,
  build: (graph: Graph) => void,
  start = startSession,
): Promise<Session> {
  const parts: Parts = { node: [], input: [], output: [], initializer: [] };
  const file = planWeightFile(weights);
  const declared = new Set<string>();

  function constant(dataType: DataType, data: Float32Array<ArrayBuffer> | BigInt64Array<ArrayBuffer>, shape: number[]) {
    const name = data.length <= 8 ? `${DataType[dataType]}[${shape}](${data})` : `constant${declared.size}`;
    const rawData = new Uint8Array(data.buffer);
    if (!declared.has(name)) parts.initializer.push({ name, dataType, dims: shape.map(BigInt), rawData });
    declared.add(name);
    return name;
  }

  const graph: Graph = {
    input(name, type, shape) {
      parts.input.push(describe(name, type, shape));
      return name;
    },
    output(name, value) {
      parts.node.push({ opType: "Identity", input: [value], output: [name] });
      parts.output.push(describe(name, "float32"));
    },
    weight: file.add,
    floats: (values, shape) => constant(DataType.FLOAT, values, shape),
    integers: (values) => constant(DataType.INT64, BigInt64Array.from(values, BigInt), [values.length]),
    nodes(operator, input, outputCount, attributes = {}) {
      const dot = operator.lastIndexOf(".");
      const output = Array.from({ length: outputCount }, (_, index) => `${parts.node.length}:${index}`);
      const attribute = Object.entries(attributes).map(attributeOf);
      const [domain, opType] = [operator.slice(0, Math.max(dot, 0)), operator.slice(dot + 1)];
      parts.node.push({ domain, opType, input, output, attribute });
      return output;
    },
    node: (operator, inputs, attributes) => graph.nodes(operator, inputs, 1, attributes)[0] as Value,
    reshape: (value, ...shape) => graph.node("Reshape", [value, graph.integers(shape)]),
    gather: (value, indices) => graph.node("Gather", [value, indices]),
    linear(rows, name) {
      const bias = weights.has(`${name}.bias`) ? [graph.weight(`${name}.bias`)] : [];
      return graph.node("Gemm", [rows, graph.weight(`${name}.weight`), ...bias], { transB: 1 });
    },
    activation(name, value) {
      if (name === "relu") return graph.node("Relu", [value]);
      if (name === "gelu") return graph.node("Gelu", [value]);
      if (/^gelu_(new|fast|pytorch_tanh)$/.test(name)) return graph.node("Gelu", [value], { approximate: "tanh" });
      if (/^(silu|swish)$/.test(name)) return graph.node("Mul", [value, graph.node("Sigmoid", [value])]);
      return undefined;
    },
  };
  build(graph);

  await openEngine(settings);
  const { folder, location, tensors } = await file.write(settings.observer);
  for (const { name, shape, offset, length } of tensors) {
    const externalData = Object.entries({ location, offset, length }).map(([key, value]) => ({
      key,
      value: `${value}`,
    }));
    const dims = shape.map(BigInt);
    parts.initializer.push({ name, dataType: DataType.FLOAT, dims, dataLocation: DataLocation.EXTERNAL, externalData });
  }
  const opsetImport = [{ version: 21n }, { domain: "com.microsoft", version: 1n }];
  const model = create(ModelProtoSchema, { irVersion: 10n, opsetImport, graph: { name: "model", ...parts } });
  return start(toBinary(ModelProtoSchema, model), folder, settings);
}
