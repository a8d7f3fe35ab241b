import { itemAt } from "../../core/collections.js";
import { digestOf } from "../../core/hash.js";
import type { Embedder } from "../../core/model.js";
import { openCheckpoint } from "../checkpoint.js";
import type { EngineSettings } from "../engine.js";
import { openEncoder } from "./encoder.js";
import { type Recipe, recipeOf } from "./recipe.js";
import { loadHeadLayer, unitRows } from "./vectors.js";
import { type Window, windowsOf } from "./windows.js";

type Role = "query" | "passage";

/** One vector of a long passage blurs its facts together, so passages are cut shorter than most models could read. */
const PASSAGE_TOKENS = 128;
/** Raise it when the same text would get other windows, so that indexes are made again. */
const WINDOWS_VERSION = 1;

export interface LocalEmbedder extends Embedder {
  /** The texts, without the prompt, whose vectors `embed` gives. */
  windows(text: string, role: Role): Promise<string[]>;
  close(): Promise<void>;
}

function pool(rows: Float32Array, width: number, pooling: Recipe["pooling"]): Float32Array {
  if (pooling === "cls") return rows.subarray(0, width);
  const pooled = Float64Array.from(rows.subarray(0, width));
  for (let start = width; start < rows.length; start += width) {
    for (let column = 0; column < width; column++) {
      const [soFar, value] = [pooled[column] as number, rows[start + column] as number];
      pooled[column] = pooling === "max" ? Math.max(soFar, value) : soFar + value;
    }
  }
  return Float32Array.from(pooled, (value) => (pooling === "max" ? value : (value * width) / rows.length));
}

/** A sentence-transformers model. `name` is without `hf:`. */
export async function openLocalEmbedder(name: string, settings: EngineSettings = {}): Promise<LocalEmbedder> {
  const checkpoint = await openCheckpoint(name, settings.observer);
  const recipe = await recipeOf(checkpoint);
  const encoder = await openEncoder(checkpoint, settings, {
    firstTokenOnly: recipe.pooling === "cls" && recipe.poolsPrompt,
  });
  const dense = await Promise.all(recipe.dense.map(({ weights, layer }) => loadHeadLayer(weights, layer)));
  const { width } = encoder.architecture;
  const modelTokens = Math.min(recipe.maxTokens ?? encoder.maxTokens, encoder.architecture.maxTokens);
  const maxTokens = { query: modelTokens, passage: Math.min(modelTokens, PASSAGE_TOKENS) };

  async function readerOf(role: Role) {
    const tokenizer = await encoder.tokenizer();
    function encode(text: string) {
      // A vocabulary that keeps accents has only their composed forms.
      const prompted = recipe.prompts[role] + text.normalize();
      return { ids: tokenizer.encode(recipe.lowerCase ? prompted.toLowerCase() : prompted).ids };
    }
    return {
      cut: (text: string): Window[] => windowsOf(text, maxTokens[role], encode),
      // All of an empty text but its closing token.
      unpooledTokens: recipe.poolsPrompt || !recipe.prompts[role] ? 0 : encode("").ids.length - 1,
    };
  }

  const denseDigests = recipe.dense.map(({ weights, layer }) => [weights.digest, layer]);
  return {
    name: `hf:${name}`,
    identity: digestOf(encoder.digest, { ...recipe, dense: denseDigests }, maxTokens, WINDOWS_VERSION),
    windows: async (text, role) => (await readerOf(role)).cut(text).map((window) => window.text),
    async embed(texts, role, signal) {
      if (texts.length === 0) return [];
      const { cut, unpooledTokens } = await readerOf(role);
      const distinct: Window[] = [];
      const places = new Map<string, number>();
      function placeOf(window: Window): number {
        const place = places.get(window.text) ?? distinct.push(window) - 1;
        places.set(window.text, place);
        return place;
      }
      const placesByText = new Map([...new Set(texts)].map((text) => [text, cut(text).map(placeOf)]));
      function vectorOf(rows: Float32Array): Float32Array {
        const pooled = pool(rows.subarray(unpooledTokens * width), width, recipe.pooling);
        return unitRows(dense.reduce((vector, layer) => layer(vector), pooled));
      }
      const vectors = await encoder.encode(distinct, vectorOf, signal);
      return texts.map((text) => (placesByText.get(text) ?? []).map((place) => itemAt(vectors, place)));
    },
    close: encoder.close,
  };
}
