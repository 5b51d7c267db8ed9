// What the worker made of an issue, for each view.

import { BUILDER_VERSION } from '../../../essence/build/index.ts';
import type { ScreenedIssue } from '../../../essence/build/screened.ts';
import type { Safe } from '../../../essence/trust/safe.ts';
import { cut } from '../../../essence/trust/safe.ts';
import type { Context } from '../../context.ts';
import { AWAITED, awaitJob, enqueue, isJob } from '../../jobs/queue.ts';
import type { Origin } from '../../source/index.ts';
import { pack, unpack } from '../../store/blob.ts';
import type { Db } from '../../store/dialect.ts';
import type { Row } from '../../store/schema.ts';
import type { Issue } from './ids.ts';

export type StoredView = Row<'analyses'>['view'];

export interface Analysis {
  screened: ScreenedIssue;
  /** The other projects in which its trace goes on. */
  linked: number[];
}

/** What names an issue in a list. */
export interface Summary extends Pick<ScreenedIssue['subject'], 'title' | 'culprit' | 'exceptionValue'> {
  firstRelease: Safe | null;
}

export const PREVIEW_LENGTH = 160;

export function summaryOf({
  subject: { title, culprit, exceptionValue: value },
  listedValue: label = value,
  overview,
}: ScreenedIssue): Summary {
  const exceptionValue = label && { ...label, value: cut(label.value, PREVIEW_LENGTH) };
  return { title, culprit, exceptionValue, firstRelease: overview.firstRelease };
}

/** The row to store. Without a repository or a scene, an origin adds nothing to the pinned event, and is not kept. */
export function packAnalysis(
  issue: Issue,
  view: StoredView,
  analysis: Analysis,
  origin: Origin,
): Row<'analyses'> {
  return {
    issue_id: issue.id,
    view,
    builder: BUILDER_VERSION,
    vocabulary: issue.vocabulary,
    analysed_at: Date.now(),
    summary: JSON.stringify(summaryOf(analysis.screened)),
    essence: pack(analysis),
    origin: issue.repo === null && !origin.event.scene ? null : pack(origin),
  };
}

/** In milliseconds. */
const LOOK_EVERY = 5;

type Stored<Column extends keyof Row<'analyses'>> = Pick<
  Row<'analyses'>,
  Column | 'analysed_at' | 'vocabulary'
>;

/**
 * Reads one column of an analysis. Where there is none, or the project's source has changed since a strict one was made,
 * it asks the worker and waits until `deadline`. After that it gives what there is.
 */
export async function awaitAnalysis<Column extends 'summary' | 'essence'>(
  context: Context,
  issue: Issue,
  view: StoredView,
  column: Column,
  deadline: number,
): Promise<(Stored<Column> & { waited?: true }) | undefined> {
  const { store } = context;
  const read = () =>
    current(store.db, issue, view)
      .select([column, 'analysed_at', 'vocabulary'])
      .executeTakeFirst() as Promise<Stored<Column> | undefined>;
  const isCurrent = (row?: Stored<Column>): boolean =>
    row !== undefined && (view === 'labelled' || row.vocabulary === issue.vocabulary);
  const stored = await read();
  if (isCurrent(stored)) return stored;

  await store.write([], (trx) => enqueue(trx, 'analyse', issue.project_id, [issue.id], AWAITED));
  // A job that had begun runs once more, and its first result will do.
  for (;;) {
    const job = await awaitJob(context, isJob('analyse', issue.project_id, issue.id), LOOK_EVERY);
    const fresh = await read();
    if (isCurrent(fresh) || !job || job.due_at === null || Date.now() >= deadline)
      return fresh && { ...fresh, waited: true };
  }
}

export async function readStoredOrigin(db: Db, issue: Issue, view: StoredView): Promise<Origin | undefined> {
  const row = await current(db, issue, view).select('origin').executeTakeFirst();
  const origin = row?.origin && unpack<Origin>(row.origin);
  return origin?.event.id === issue.pin_event_id ? origin : undefined;
}

function current(db: Db, { id }: Issue, view: StoredView) {
  return db.selectFrom('analyses').where((row) => row.and({ issue_id: id, view, builder: BUILDER_VERSION }));
}
