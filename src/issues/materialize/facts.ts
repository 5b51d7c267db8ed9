import { parseEventId } from '../../../envelope/index.ts';
import type { IssueFacts } from '../../../essence/index.ts';
import type { Context } from '../../context.ts';
import { onClockOf } from '../../event/clock.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { Problem } from '../../problem.ts';
import { changesBefore } from '../../releases/changes.ts';
import { crashFreeRate } from '../../releases/health.ts';
import { readOnset } from '../../releases/onset.ts';
import { commitOf, findReleases, type Release } from '../../releases/releases.ts';
import { type Origin, traceOrigin } from '../../repository/origin.ts';
import { unpack } from '../../store/blob.ts';
import type { Db } from '../../store/store.ts';
import { readTrace } from '../../telemetry/traces.ts';
import { readFeedbackOn } from '../feedback.ts';
import { fixOf } from '../fix/stored.ts';
import { type Issue, shortIdOf } from '../ids.ts';
import { sharedFrames, unpackEvent } from '../stored-events.ts';
import { isConventional, seenEnvironments } from './environments.ts';
import { readSimilar } from './similar.ts';

/** Everything that an essence or a hydration page says about an issue, as seen from one of its events. */
export async function gatherFacts(
  db: Db,
  issue: Issue,
  { event, commit, suspects, fromHead }: Origin,
  otherProjects: { id: number; slug: string }[] = [],
): Promise<IssueFacts> {
  const release = await releaseOf(db, issue, event);
  const traceId = event.trace?.traceId;
  return {
    issueId: String(issue.id),
    shortId: shortIdOf(issue.prefix, issue.number),
    projectSlug: issue.slug,
    status: issue.status,
    events: issue.events,
    users: issue.users,
    firstSeen: issue.first_seen,
    lastSeen: issue.last_seen,
    began: issue.began_at,
    fix: fixOf(issue) ?? undefined,
    environments: (await seenEnvironments(db, issue.id)).filter(isConventional),
    event,
    feedback: await readFeedbackOn(db, issue.project_id, event.id),
    release: release
      ? {
          version: release.version,
          commit,
          deployedAt: release.deployed_at,
          crashFreeRate: crashFreeRate(release),
        }
      : null,
    suspects,
    fromHead,
    changes: await changesBefore(
      db,
      issue.project_id,
      issue.began_at,
      issue.pin_release_id,
      event.environment,
    ),
    similar: await readSimilar(db, issue, issue.prefix),
    spans: traceId
      ? onClockOf(event, await readTrace(db, 'spans', traceId, issue.project_id, otherProjects))
      : [],
    logs: traceId
      ? onClockOf(event, await readTrace(db, 'logs', traceId, issue.project_id, otherProjects))
      : [],
  };
}

/** Sets an event against the project's repository and its release's commits. */
export async function originOf(
  { store: { db }, log }: Context,
  issue: Issue,
  event: ErrorEvent,
): Promise<Origin> {
  const release = await releaseOf(db, issue, event);
  const onset = await readOnset(db, issue.began_at, await releaseBegunIn(db, issue));
  return traceOrigin(event, { repo: issue.repo, commit: release ? commitOf(release) : null, onset }, log);
}

/** The pinned event as its essence was built from it, or any other by its id or as `latest`. */
export async function readOrigin(context: Context, issue: Issue, eventId?: string): Promise<Origin> {
  const { db } = context.store;
  const other = eventId === undefined ? undefined : await readOtherEvent(db, issue, eventId);
  if (other) return originOf(context, issue, other);

  const { source } = await db
    .selectFrom('essences')
    .select('source')
    .where('issue_id', '=', issue.id)
    .executeTakeFirstOrThrow();
  const stored = source && unpack<Origin>(source);
  return stored?.event.id === issue.pin_event_id
    ? stored
    : originOf(context, issue, await readPinned(db, issue));
}

export async function readPinned(db: Db, issue: Issue): Promise<ErrorEvent> {
  const { data } = await db
    .selectFrom('pins')
    .select('data')
    .where('issue_id', '=', issue.id)
    .executeTakeFirstOrThrow();
  return unpack(data);
}

/** Nothing when the answer is the pinned event, which outlives retention. */
export async function readOtherEvent(db: Db, issue: Issue, eventId: string): Promise<ErrorEvent | undefined> {
  const latest = eventId.toLowerCase() === 'latest';
  const id = parseEventId(eventId) ?? '';
  const events = db
    .selectFrom('events')
    .select(['event_id', 'data', sharedFrames])
    .where('issue_id', '=', issue.id);
  const row = await (latest
    ? events.orderBy('at', 'desc').limit(1)
    : events.where('project_id', '=', issue.project_id).where('event_id', '=', id)
  ).executeTakeFirst();

  if (row) return row.event_id === issue.pin_event_id ? undefined : unpackEvent(row);
  if (latest || id === issue.pin_event_id) return undefined;
  throw new Problem(
    'not_found',
    'This issue has no such event. Pass one of its event ids, "latest", or no eventId for the pinned event.',
  );
}

export async function releaseOf(db: Db, issue: Issue, { release }: ErrorEvent): Promise<Release | undefined> {
  return (await findReleases(db, issue.project_id, [release])).get(release ?? '');
}

/** The first release that it was seen in. For an issue that came back, the release of the event that brought it back. */
export async function releaseBegunIn(db: Db, issue: Issue): Promise<Release | undefined> {
  const releases = db.selectFrom('releases').selectAll('releases').where('project_id', '=', issue.project_id);
  if (issue.status === 'REGRESSED')
    return releases.where('id', '=', issue.pin_release_id ?? 0).executeTakeFirst();
  return releases
    .innerJoin('issue_facets', 'value', 'version')
    .where((facet) => facet.and({ issue_id: issue.id, kind: 'release' }))
    .orderBy('issue_facets.first_seen')
    .orderBy('id')
    .limit(1)
    .executeTakeFirst();
}
