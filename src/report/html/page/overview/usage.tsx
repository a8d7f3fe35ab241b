import { sum } from "../../../../core/collections.js";
import type { RunFigures } from "../../view.js";
import { duration, number, runPaint } from "../format.js";
import { Card, Table, Who } from "./frame.js";
import { Histograms } from "./histograms.js";

const MEASURES = [
  { key: "inputTokens", title: "Tokens in a prompt", format: number },
  { key: "outputTokens", title: "Tokens in a reply", format: number },
  { key: "latencyMs", title: "Time for a call", format: duration },
] as const;

/** A shorter axis would have ticks at parts of a token. */
const LEAST_REACH = 20;
const COLUMNS = ["Calls", "From the cache", "Tokens in", "Tokens out", "Median", "95th percentile", "Cost"];

const ModelName = ({ run, model }: { run: RunFigures; model: string }) => (
  <span class="run-name">
    <Who run={run} short /> <bdi>{model}</bdi>
  </span>
);

export function Usage({ runs }: { runs: RunFigures[] }) {
  const models = runs.flatMap((run) =>
    Object.entries(run.summary?.models ?? {}).map(([model, usage]) => ({ run, model, usage })),
  );
  const calls = runs.flatMap((run) => run.calls.map((own) => ({ run, ...own })));
  if (models.length + calls.length === 0) return null;
  const isPriced = models.some(({ usage }) => usage.cost !== undefined);
  const rows = models.map(({ run, model, usage: { latencyMs, cost, ...usage } }) => [
    <ModelName key="name" run={run} model={model} />,
    ...[usage.calls, usage.cached].map(number),
    // A function, and some servers, count no tokens.
    ...[usage.inputTokens, usage.outputTokens].map((tokens) => (tokens === 0 ? "–" : number(tokens))),
    ...[latencyMs?.median, latencyMs?.p95].map((time) => (time === undefined ? "–" : duration(time))),
    ...(isPriced ? [cost === undefined ? "–" : Number(cost.toPrecision(3))] : []),
  ]);
  return (
    <Card title="Tokens and time" caption="Of the calls that did not come from the cache." wide>
      {rows.length > 0 && (
        <Table class="numbers" head={["Model", ...COLUMNS.slice(0, isPriced ? undefined : -1)]} rows={rows} />
      )}
      <div class="figures">
        {MEASURES.map(({ key, title, format }) => {
          const series = calls
            .filter((own) => sum(own[key]) > 0)
            .map(({ run, model, ...own }) => ({
              name: <ModelName run={run} model={model} />,
              paint: runPaint(run.index),
              values: own[key],
            }));
          return (
            series.length > 0 && (
              <div key={key}>
                <h4>{title}</h4>
                <Histograms series={series} reach={[0, LEAST_REACH]} format={format} />
              </div>
            )
          );
        })}
      </div>
    </Card>
  );
}
