import type { RunFigures } from "../../view.js";
import { count, number } from "../format.js";

export function Provenance({ run: { summary, createdAt }, titled }: { run: RunFigures; titled?: boolean }) {
  if (!summary) return null;
  const { scored, planned, faults } = summary.counts;
  return (
    <span class="provenance">
      {titled && <bdi>{summary.title}</bdi>}
      <span class={scored < planned ? "short" : undefined}>
        Scored {number(scored)} of {number(planned)}
        {faults > 0 && `, ${count(faults, "fault")}`}
      </span>
      {` · run ${summary.run} · `}
      <time dateTime={createdAt}>{createdAt?.slice(0, 16).replace("T", " ")} UTC</time>
    </span>
  );
}
