import type { Metric } from "../../../../core/summary.js";
import type { Group, RunFigures } from "../../view.js";
import { count, figure, interval, meaningOf, number, runPaint } from "../format.js";
import { IntervalBar } from "./bars.js";
import { useListed, Who } from "./frame.js";
import { Provenance } from "./provenance.js";
import { Verdicts } from "./verdicts.js";

function MetricTile({ name, metric, run }: { name: string; metric: Metric; run: RunFigures }) {
  const { noun } = useListed(run);
  return (
    <div class="card tile">
      <h3>{name}</h3>
      <p class="big" title={metric.value.toFixed(4)}>
        {figure(name, metric.value)}
      </p>
      <IntervalBar metric={metric} paint={runPaint(run.index)} />
      <p>
        95% interval <span class="range-text">{interval(name, metric)}</span>
      </p>
      <p class="quiet">
        {count(metric.n, name.includes("method-") ? "method" : noun)}
        {metric.floor !== undefined && ` · floor ${figure(name, metric.floor)}`}
      </p>
      <p class="quiet">{meaningOf(name)}</p>
    </div>
  );
}

/** What changes how a run's figures should be read. */
function Alerts({ run }: { run: RunFigures }) {
  const shortfall = run.summary?.shortfall;
  return (
    <>
      {shortfall && (
        <p class="alert severe">
          <Who run={run} short /> <b>Incomplete.</b> {shortfall}
        </p>
      )}
      {run.summary?.gateFailures?.map((failure) => (
        <p class="alert severe" key={failure}>
          <Who run={run} short /> <b>A gate failed.</b> {failure}
        </p>
      ))}
      {run.warnings.map((warning) => (
        <p class="alert" key={warning}>
          <Who run={run} short /> {warning}
        </p>
      ))}
    </>
  );
}

function OneRun({ run }: { run: RunFigures }) {
  const { summary, title, counts } = run;
  const [leading] = useListed(run).metrics;
  const metrics = Object.entries(summary?.metrics ?? {});
  metrics.sort(([one], [other]) => Number(other === leading) - Number(one === leading));
  return (
    <>
      <h1>
        <Who run={run} short /> {summary?.name ?? title}
      </h1>
      <p class="lead">
        {summary ? (
          <Provenance run={run} titled={summary.name !== undefined} />
        ) : (
          "Each question stands beside its evidence, under Cases."
        )}
      </p>
      <Alerts run={run} />
      <div class="tiles">
        {counts.map(([name, size]) => (
          <div class="card tile" key={name}>
            <h3>{name}</h3>
            <p class="big">{number(size)}</p>
          </div>
        ))}
        {metrics.map(([name, metric]) => (
          <MetricTile key={name} name={name} metric={metric} run={run} />
        ))}
      </div>
      {summary && metrics.length === 0 && <p class="card empty">There are no figures, since no case has a score.</p>}
    </>
  );
}

export function Headline({ group }: { group: Group }) {
  const { runs } = group;
  const alerts = runs.map((run) => <Alerts key={run.index} run={run} />);
  return (
    <div class="headline">
      {runs.length === 1 && runs[0] ? <OneRun run={runs[0]} /> : <Verdicts group={group}>{alerts}</Verdicts>}
    </div>
  );
}
