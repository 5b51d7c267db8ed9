// Reads an issue's stored events: a page of them for a job, or one for a reader.

import { type RawBuilder, sql } from 'kysely';
import { parseEventId } from '../../../envelope/envelope.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { Problem } from '../../problem.ts';
import { MiB } from '../../settings.ts';
import { unpack } from '../../store/blob.ts';
import type { Db } from '../../store/dialect.ts';
import { sharedFrames, unpackEvent, unpackEventWithin } from './events.ts';
import type { Issue } from './ids.ts';

export type Position = [at: number, eventId: string];

export interface StoredEvent {
  event: ErrorEvent;
  receivedAt: number;
  stack: string | null;
}

export interface EventPage {
  events: StoredEvent[];
  /** Where the next page starts. Null on the last. */
  after: Position | null;
}

const PAGE_EVENTS = 200;
/** Of JSON. */
const PAGE_BYTES = 8 * MiB;
const PACKED_BYTES = 2 * MiB;

/** The events that meet a condition, oldest first. A page is bounded in bytes as well. */
export async function readEventPage(
  db: Db,
  condition: RawBuilder<boolean>,
  after: Position | null = null,
): Promise<EventPage> {
  const events = db
    .selectFrom('events')
    .where(condition)
    .$if(after !== null, (query) =>
      query.where(sql<boolean>`(at, event_id) > (${after?.[0]}, ${after?.[1]})`),
    )
    .orderBy('at')
    .orderBy('event_id');
  const sizes = await events
    .select(sql<number>`length(data) + coalesce(length(${sharedFrames.expression}), 0)`.as('size'))
    .limit(PAGE_EVENTS)
    .execute();
  let packed = 0;
  const overflow = sizes.findIndex(({ size }) => {
    packed += size;
    return packed > PACKED_BYTES;
  });
  const limit = overflow < 0 ? PAGE_EVENTS : overflow + 1;

  const page: StoredEvent[] = [];
  let bytes = 0;
  for (const row of await events
    .select(['at', 'event_id', 'received_at', 'stack', 'data', sharedFrames])
    .limit(limit)
    .execute()) {
    const unpacked = unpackEventWithin(row, 2 ** 30);
    if (!unpacked) throw new Error(`Event ${row.event_id} is too large to read`);
    page.push({ event: unpacked.document, receivedAt: row.received_at, stack: row.stack });
    bytes += unpacked.bytes;
    if (page.length === limit || bytes > PAGE_BYTES) return { events: page, after: [row.at, row.event_id] };
  }
  return { events: page, after: null };
}

export const ofIssue = (issueId: number): RawBuilder<boolean> => sql`issue_id = ${issueId}`;

export async function hasEvents(db: Db, issueId: number): Promise<boolean> {
  return (
    (await db.selectFrom('events').select('at').where(ofIssue(issueId)).limit(1).executeTakeFirst()) !==
    undefined
  );
}

export async function readPinned(db: Db, { id }: Pick<Issue, 'id'>): Promise<ErrorEvent> {
  const { data } = await db
    .selectFrom('pins')
    .select('data')
    .where('issue_id', '=', id)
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
