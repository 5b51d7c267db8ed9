// One failure may be reported by a Sentry SDK, on several of OpenTelemetry's spans, and in its logs, each in a request of
// its own. The first report becomes the event, which notes who else has reported it.

import { object } from '../../event/loose.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { shortType } from '../../event/printed/index.ts';
import { digest } from '../../store/blob.ts';
import type { Row } from '../../store/schema.ts';
import { type Db, inChunks } from '../../store/store.ts';
import { readTrace } from '../../telemetry/traces.ts';
import { SECOND } from '../../time.ts';
import type { Profile } from '../tallies/profile.ts';

/** The bits of `reported_by`, from the report that says most to the one that says least. */
const REPORTERS = { sdk: 1, span: 2, log: 4 };
/** Reports that no trace joins are of one failure only if they are this close. */
const SAME_TIME = 2 * SECOND;
/** Bound what one batch reads, and how many of a trace's alike failures a report is compared with. */
const MOST = { events: 5000, spans: 20_000, ancestors: 100, inTrace: 200 };

const COLUMNS = [
  'event_id',
  'at',
  'failure',
  'failure_line',
  'reported_by',
  'trace_id',
  'span_id',
  'parent_span_id',
] as const;

type Known = Pick<Row<'events'>, (typeof COLUMNS)[number]>;

/** What an event's copies are known by, as the `events` table holds it. */
export type Report = Pick<Known, 'failure' | 'failure_line' | 'reported_by'>;

interface Reported {
  report: Report;
  profile: Profile;
  receivedAt: number;
}

export function reportOf({ exceptions, contexts, platform }: ErrorEvent): Report {
  // Only some reporters send causes, so this goes by the exception that was thrown last.
  const { type, value, frames } = exceptions.findLast(({ link }) => link?.as === 'wrapper') ?? exceptions[0];
  const name = shortType(type);
  // SDKs shorten a message, and Ruby's adds the type to its first line.
  const start = (value ?? '').slice(0, 400).split('\n')[0]?.replace(` (${type})`, '').slice(0, 100).trim();
  const origin = object(contexts.trace)?.origin;
  const reporter = origin === 'otlp.span' ? 'span' : origin === 'otlp.log' ? 'log' : 'sdk';
  return {
    failure: type === null && reporter === 'sdk' ? null : digest(`${name} ${start}`).slice(0, 12),
    // Go's stack shows where an error was reported.
    failure_line: platform === 'go' ? null : (frames[0]?.line ?? null),
    reported_by: REPORTERS[reporter],
  };
}

/** Leaves out the reports of failures that are already counted. Their ids are kept, so that sending one again adds nothing. */
export async function withoutCopies<T extends Reported>(trx: Db, projectId: number, sent: T[]): Promise<T[]> {
  const rows = new Map(sent.map((occurrence) => [occurrence, rowOf(occurrence)]));
  const reports = [...rows.values()].filter(({ failure }) => failure !== null);
  if (!reports.some(isOtel) && (reports.length === 0 || !(await usesOtlp(trx, projectId)))) return sent;

  const stored = await readNear(trx, projectId, reports);
  const known = new Map<string | null, Known[]>();
  const add = (row: Known): void => void (known.get(row.failure)?.push(row) ?? known.set(row.failure, [row]));
  stored.forEach(add);

  const isBelow = await readAncestry(trx, projectId, reports, stored);
  const [copies, changed] = [new Set<Known>(), new Set<Known>()];
  for (const report of reports.sort((a, b) => a.reported_by - b.reported_by || a.at - b.at)) {
    const original = findOriginal(report, known.get(report.failure) ?? [], isBelow);
    if (!original) {
      add(report);
      continue;
    }
    // It moves to the innermost span that is known, so that a failure on a span beside that one still counts.
    const inTrace = isOtel(report) && report.span_id !== null && report.trace_id === original.trace_id;
    if (inTrace && (!isOtel(original) || isBelow(report, original)))
      Object.assign(original, { span_id: report.span_id, parent_span_id: report.parent_span_id });
    original.reported_by |= report.reported_by;
    changed.add(original);
    copies.add(report);
  }

  for (const { event_id, reported_by, span_id, parent_span_id } of stored.filter((row) => changed.has(row)))
    await trx
      .updateTable('events')
      .set({ reported_by, span_id, parent_span_id })
      .where((row) => row.and({ project_id: projectId, event_id }))
      .execute();
  const dropped = [...rows].filter(([, row]) => copies.has(row));
  await inChunks(dropped, (chunk) =>
    trx
      .insertInto('deleted_events')
      .values(
        chunk.map(([{ receivedAt }, { event_id }]) => ({
          project_id: projectId,
          event_id,
          received_at: receivedAt,
        })),
      )
      .execute(),
  );

  return [...rows]
    .filter(([, row]) => !copies.has(row))
    .map(([occurrence, { reported_by, span_id, parent_span_id }]) => ({
      ...occurrence,
      report: { ...occurrence.report, reported_by },
      profile: { ...occurrence.profile, columns: { ...occurrence.profile.columns, span_id, parent_span_id } },
    }));
}

const isOtel = ({ reported_by }: Known): boolean => reported_by !== REPORTERS.sdk;

function rowOf({ report, profile: { eventId, at, columns } }: Reported): Known {
  return { ...report, ...columns, event_id: eventId, at };
}

type IsBelow = (inner: Known, outer: Known) => boolean;

/** `alike` have the report's type and message. */
function findOriginal(report: Known, alike: Known[], isBelow: IsBelow): Known | undefined {
  const inTrace = ({ trace_id }: Known): boolean => trace_id !== null && trace_id === report.trace_id;
  const hasReporter = ({ reported_by }: Known): boolean => (reported_by & report.reported_by) !== 0;
  const apart = ({ at }: Known): number => Math.abs(at - report.at);

  // One reporter repeats a failure only as it rises from span to span.
  const isRepeated = (event: Known): boolean =>
    hasReporter(event) &&
    (event.failure_line === report.failure_line ||
      event.failure_line === null ||
      report.failure_line === null) &&
    (isBelow(report, event) || isBelow(event, report));
  const repeated = isOtel(report) && alike.filter(inTrace).slice(-MOST.inTrace).find(isRepeated);
  if (repeated) return repeated;

  // A Sentry SDK may keep traces of its own, and a log that is written outside the spans has none.
  const mayJoin = (event: Known): boolean =>
    apart(event) <= SAME_TIME &&
    [event, report].some(({ trace_id, reported_by }) => trace_id === null || reported_by & REPORTERS.sdk);
  const open = alike.filter((event) => !hasReporter(event));
  const joined = open.some(inTrace) ? open.filter(inTrace) : open.filter(mayJoin);
  // The earliest, since the nearest may be the only one that a later report is close enough to.
  return joined.reduce<Known | undefined>(
    (best, event) => (best && best.at <= event.at ? best : event),
    undefined,
  );
}

/** Gives a function that says whether one report's span is inside another's, as far as their trace's stored spans show. */
async function readAncestry(trx: Db, projectId: number, reports: Known[], stored: Known[]): Promise<IsBelow> {
  const spansWithReports = new Map<string | null, Set<string | null>>();
  for (const { trace_id, span_id } of [...reports, ...stored])
    spansWithReports.set(trace_id, (spansWithReports.get(trace_id) ?? new Set<string | null>()).add(span_id));

  const parents = new Map<string | null, Map<string, string | null>>();
  let room = MOST.spans;
  for (const traceId of new Set(reports.filter(isOtel).map(({ trace_id }) => trace_id))) {
    if (!traceId || room <= 0 || spansWithReports.get(traceId)?.size === 1) continue;
    const spans = await readTrace(trx, 'spans', traceId, projectId);
    room -= spans.length;
    parents.set(traceId, new Map(spans.map(({ id, parentId }) => [id, parentId])));
  }

  // With the span that they are of, since an event may move to another.
  const ancestors = new Map<Known, { of: string | null; above: Set<string | null> }>();
  return (inner, outer) => {
    const { trace_id, span_id, parent_span_id } = inner;
    const found = ancestors.get(inner);
    const above = found?.of === span_id ? found.above : new Set<string | null>();
    if (above !== found?.above) {
      const parentOf = parents.get(trace_id);
      let id = parent_span_id ?? parentOf?.get(span_id ?? '');
      for (; id && !above.has(id) && above.size < MOST.ancestors; id = parentOf?.get(id)) above.add(id);
      ancestors.set(inner, { of: span_id, above });
    }
    return above.has(outer.span_id);
  };
}

async function usesOtlp(trx: Db, projectId: number): Promise<boolean> {
  const counter = await trx
    .selectFrom('counters')
    .select('name')
    .where('project_id', '=', projectId)
    .where('name', 'in', ['items:otlp_traces', 'items:otlp_logs'])
    .executeTakeFirst();
  return counter !== undefined;
}

/** The stored events that are alike to one of the reports, and in its trace or close to it in time. */
async function readNear(trx: Db, projectId: number, reports: Known[]): Promise<Known[]> {
  const alike = (some: Known[]) =>
    trx
      .selectFrom('events')
      .select(COLUMNS)
      .where('project_id', '=', projectId)
      .where('failure', 'in', [...new Set(some.map(({ failure }) => failure))])
      .limit(MOST.events);

  const found = await inChunks(
    reports.filter(({ trace_id }) => trace_id),
    (chunk) =>
      alike(chunk)
        .where('trace_id', 'in', [...new Set(chunk.map(({ trace_id }) => trace_id))])
        .execute(),
  );
  const periods: Known[][] = [];
  for (const report of reports.toSorted((a, b) => a.at - b.at)) {
    if (report.at - (periods.at(-1)?.at(-1)?.at ?? -Infinity) > 2 * SAME_TIME) periods.push([]);
    periods.at(-1)?.push(report);
  }
  for (const period of periods) {
    const near = await inChunks(period, (chunk) =>
      alike(chunk)
        .where('at', '>=', (chunk[0]?.at ?? 0) - SAME_TIME)
        .where('at', '<=', (chunk.at(-1)?.at ?? 0) + SAME_TIME)
        .execute(),
    );
    found.push(...near);
    if (found.length > 2 * MOST.events) break;
  }
  return [...new Map(found.map((row) => [row.event_id, row])).values()];
}
