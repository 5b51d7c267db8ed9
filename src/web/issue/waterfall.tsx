import type { ComponentChildren } from 'preact';
import type { IssueFacts, Span } from '../../../essence/model/facts.ts';
import type { Screen } from '../../../essence/trust/screen.ts';
import { percent } from '../parts/bars.tsx';
import { elapsed, Omitted, Text } from '../parts/labels.tsx';
import { runsOf } from '../parts/runs.ts';
import { attributes } from './timeline.tsx';

const MOST_ROWS = 500;
/** How many spans that did not fail have their attributes, all of which the guard has to read. */
const MOST_DETAILED = 200;
/** A run of more equal spans than this folds away. */
const LONGEST_RUN = 5;
const DEEPEST_INDENT = 8;
const THINNEST = 0.006;

interface Row {
  span: Span;
  depth: number;
  /** It failed, or the error happened in it. */
  failed: boolean;
}

export function waterfall({ event, spans }: IssueFacts, screen: Screen) {
  if (spans.length === 0) return null;
  const rows = inTimeOrder(spans, event.trace?.spanId);
  const failures = new Set(rows.filter(({ failed }) => failed).slice(-MOST_ROWS));
  const kept = rows.filter((row, index) => index < MOST_ROWS || failures.has(row));
  const described = kept.map(({ span }) => span).filter((span) => Object.keys(span.attributes).length > 0);
  const detailed = new Set(described.slice(0, MOST_DETAILED));
  const from = spans.reduce((earliest, { start }) => Math.min(earliest, start), Infinity);
  const length = spans.reduce((longest, { end }) => Math.max(longest, end - from), 1);

  function showRow({ span, depth, failed }: Row, prefix?: ComponentChildren) {
    const start = Math.min((span.start - from) / length, 1 - THINNEST);
    const width = Math.max(THINNEST, Math.min((span.end - span.start) / length, 1 - start));
    return (
      <div class={failed ? 'span-row failed' : 'span-row'}>
        <div class="span">
          {Array.from({ length: Math.min(depth, DEEPEST_INDENT) }, () => (
            <i />
          ))}
          <div>
            {prefix}
            {span.project && <span class="chip">{span.project}</span>}{' '}
            {span.op !== null && (
              <b>
                <Text {...screen.text(span.op)} />{' '}
              </b>
            )}
            <Text {...screen.text(span.name)} />
            {failed && (
              <em> {span.failure === null ? 'the error' : <Text {...screen.text(span.failure)} />}</em>
            )}
            {!prefix &&
              (failed || detailed.has(span)) &&
              attributes(span.attributes, screen, undefined, !failed)}
          </div>
        </div>
        <svg height="10" aria-hidden="true">
          <rect x={percent(start)} width={percent(width)} height="10" rx="2" />
        </svg>
        <span class="when">{elapsed(span.end - span.start)}</span>
      </div>
    );
  }

  function showRun(run: [Row, ...Row[]]) {
    const shown = run.map((row) => showRow(row));
    if (run.length <= LONGEST_RUN) return shown;
    const [first] = run;
    const whole = { ...first.span, end: Math.max(...run.map(({ span }) => span.end)) };
    return (
      <details>
        <summary>{showRow({ ...first, span: whole }, <b>▸ {run.length}× </b>)}</summary>
        {shown}
      </details>
    );
  }

  return (
    <>
      <div class="waterfall">{runsOf(kept, isRepeat).map(showRun)}</div>
      <Omitted total={rows.length} shown={kept.length} noun="spans" />
      <Omitted total={described.length} shown={MOST_DETAILED} noun="spans' attributes" />
    </>
  );
}

/** Each span after its parent, and siblings by when they began. A loop, since a sender chooses the depth. */
function inTimeOrder(spans: Span[], failingId: string | null | undefined): Row[] {
  const byId = new Map(spans.map((span) => [span.id, span]));
  const ordered = [...byId.values()].sort((a, b) => a.start - b.start || a.end - b.end);
  const children = new Map(ordered.map(({ id }): [string, Span[]] => [id, []]));
  for (const span of ordered) children.get(span.parentId ?? '')?.push(span);

  const rows = new Map<Span, Row>();
  // Spans that are each other's parents hang from no root, and come last.
  const roots = [...ordered.filter(({ parentId }) => !byId.has(parentId ?? '')), ...ordered];
  const pending = roots.map((span) => ({ span, depth: 0 })).reverse();
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { span, depth } = next;
    if (rows.has(span)) continue;
    rows.set(span, { span, depth, failed: span.id === failingId || span.failure !== null });
    for (const child of children.get(span.id)?.toReversed() ?? [])
      pending.push({ span: child, depth: depth + 1 });
  }
  return [...rows.values()];
}

function isRepeat(a: Row, b: Row): boolean {
  const fields = ['op', 'name', 'failure', 'project'] as const;
  return (
    a.depth === b.depth && a.failed === b.failed && fields.every((field) => a.span[field] === b.span[field])
  );
}
