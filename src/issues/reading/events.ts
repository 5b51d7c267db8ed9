// An issue's stored events, newest first. A query is tried on each, so one call looks at only so many.
import { setImmediate } from 'node:timers/promises';
import type { Answer, Input } from '../../../api/index.ts';
import { cut, identifier, join, own, type Safe, type Screened } from '../../../essence/trust/safe.ts';
import type { Screen } from '../../../essence/trust/screen.ts';
import { name } from '../../event/loose.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { broader, valuesOf } from '../../event/traits.ts';
import { hashUser } from '../../event/user.ts';
import { Problem } from '../../problem.ts';
import { getProject } from '../../projects/projects.ts';
import { latestReleases } from '../../releases/running.ts';
import { MiB } from '../../settings.ts';
import type { Db } from '../../store/store.ts';
import { iso } from '../../time.ts';
import { sharedFrames, unpackEventWithin } from '../stored/events.ts';
import type { Issue } from '../stored/ids.ts';
import { isVouched } from '../stored/vouches.ts';
import type { View } from '../view.ts';
import { LATEST, unknownTerms } from './search/index.ts';
import { parseQuery, type Query, type Term, wordsOf } from './search/query.ts';

type Page = Screened<Answer<'list_events'>>;
type Position = [at: number, eventId: string];

const DEFAULT_LIMIT = 20;
const EVENTS_AT_ONCE = 25;
const MOST_EVENTS_READ = 5000;
const MOST_BYTES_READ = 64 * MiB;
const MESSAGE_LENGTH = 160;
/** Of a message, the guard reads far more than is shown, but a page of long ones must not hold up the thread. */
const GUARDED_LENGTH = 2000;
const ANY_EVENT_HAS = [
  'user',
  'release',
  'environment',
  'transaction',
  'url',
  'browser',
  'os',
  'locale',
  'trace',
  'id',
  'level',
];

const EMAILS_ARE_SCRUBBED = own`Unless the project keeps email addresses, one finds only a user who has no id.`;

const isEmail = ({ key, value }: Term): boolean => key === 'user' && value.includes('@');

export async function listEvents(
  db: Db,
  view: View,
  issue: Issue,
  { query: typed, cursor, limit = DEFAULT_LIMIT }: Omit<Input<'list_events'>, 'issueId'>,
): Promise<Page> {
  const { query, unknown } = await readQuery(db, issue, typed);
  const screen = await view.screenAcross(issue);
  const { salt } = await getProject(db, issue.slug);
  const events: Page['events'] = [];
  const page = (last: Position | null, notice?: Safe): Page => ({
    events,
    nextCursor: last && own`${last[0]}.${identifier(last[1])}`,
    notice:
      join(
        [
          query.hasOr && own`OR is not supported.`,
          unknown.length > 0 && events.length === 0 && unknownTerms(unknown),
          events.length === 0 && query.terms.some(isEmail) && EMAILS_ARE_SCRUBBED,
          notice,
        ],
        ' ',
      ) || undefined,
  });

  let last = cursor === undefined ? null : readCursor(cursor);
  for (let read = 0, bytes = 0; ; await setImmediate()) {
    const rows = await readAfter(db, issue, query, last);
    for (const { at, event_id, ...packed } of rows) {
      if (events.length === limit) return page(last);
      if (read++ === MOST_EVENTS_READ || bytes > MOST_BYTES_READ)
        return page(last, own`Older events have not been searched yet. Pass nextCursor to go on.`);
      const unpacked = unpackEventWithin(packed, MOST_BYTES_READ);
      bytes += unpacked?.bytes ?? MOST_BYTES_READ;
      if (unpacked && matches(unpacked.document, query, salt))
        events.push({
          ...summarizeEvent(unpacked.document, screen),
          vouched: (await isVouched(db, issue, event_id)) || undefined,
        });
      last = [at, event_id];
    }
    if (rows.length < EVENTS_AT_ONCE) return page(null);
  }
}

/** A term whose key none of the issue's events has is searched as words, as in a list of issues. */
async function readQuery(db: Db, issue: Issue, typed?: string): Promise<{ query: Query; unknown: Term[] }> {
  const query = parseQuery(typed);
  if (query.terms.length === 0) return { query, unknown: [] };
  const keys = await db
    .selectFrom('issue_values')
    .select('key')
    .distinct()
    .where('issue_id', '=', issue.id)
    .execute();
  const known = new Set([...ANY_EVENT_HAS, ...keys.map(({ key }) => key)]);
  const unknown = query.terms.filter(({ key }) => !known.has(key));
  const words = [...query.words, ...unknown.flatMap((term) => wordsOf(term.typed))];
  const environment = query.terms.find(({ key, negated }) => key === 'environment' && !negated);
  const latest = await latestReleases(
    db,
    [issue.project_id],
    environment?.value.toLowerCase(),
  ).executeTakeFirst();
  const terms = query.terms
    .filter(({ key }) => known.has(key))
    .map((term) =>
      latest && term.key === 'release' && term.value === LATEST ? { ...term, value: latest.release } : term,
    );
  return { query: { ...query, words, terms }, unknown };
}

function readAfter(db: Db, issue: Issue, { hexId }: Query, after: Position | null) {
  let events = db
    .selectFrom('events')
    .select(['at', 'event_id', 'data', sharedFrames])
    .where('issue_id', '=', issue.id);
  if (hexId !== undefined) events = events.where((event) => event.or({ event_id: hexId, trace_id: hexId }));
  if (after) {
    const [at, eventId] = after;
    events = events.where('at', '<=', at).where((event) => event('at', '<', at).or('event_id', '<', eventId));
  }
  return events.orderBy('at', 'desc').orderBy('event_id', 'desc').limit(EVENTS_AT_ONCE).execute();
}

function matches(event: ErrorEvent, { terms, words, url }: Query, salt: string): boolean {
  const values = valuesOf(event).set('id', event.id).set('level', event.level);
  if (event.trace) values.set('trace', event.trace.traceId);
  const exceptions = event.exceptions.flatMap(({ type, value, frames }) => [
    type,
    value,
    ...frames.flatMap((frame) => [frame.file, frame.function]),
  ]);
  const text =
    words.length > 0
      ? [...exceptions, event.message, event.logger, ...values.values()].join(' ').toLowerCase()
      : '';
  return (
    words.every((word) => text.includes(word)) &&
    terms.every(
      (term) => (hasValue(values.get(term.key), term) || isUser(event, term, salt)) !== term.negated,
    ) &&
    (!url || values.get('url') === url.address || event.transaction === url.path)
  );
}

/** A user has several names, and one that was scrubbed may still be the one that was hashed. */
function isUser({ user, userKey }: ErrorEvent, term: Term, salt: string): boolean {
  if (term.key !== 'user') return false;
  const hashes = [term.value, term.value.toLowerCase()].map((spelling) => hashUser(salt, spelling));
  return (
    hashes.includes(userKey ?? '') ||
    [user.id, user.username, user.email].some((id) => hasValue(name(id) ?? undefined, term))
  );
}

function hasValue(own: string | undefined, { key, value }: Term): boolean {
  const parts = value.toLowerCase().split('*');
  return own !== undefined && [own, broader(key, own)].some((each) => fits(each.toLowerCase(), parts));
}

/** Whether `text` is these parts with anything between them. */
function fits(text: string, [first = '', ...rest]: string[]): boolean {
  const last = rest.pop();
  if (last === undefined) return text === first;
  let end = first.length;
  for (const part of rest) {
    const start = text.indexOf(part, end);
    if (start < 0) return false;
    end = start + part.length;
  }
  return text.startsWith(first) && text.endsWith(last) && end <= text.length - last.length;
}

function summarizeEvent(event: ErrorEvent, screen: Screen): Page['events'][number] {
  const values = valuesOf(event);
  const shown = (key: string, value: string | null | undefined = values.get(key)): Safe | null =>
    value ? screen.field(key, value).value : null;
  const stated = event.exceptions[0].value;
  const message = stated === null ? null : screen.text(stated.slice(0, GUARDED_LENGTH).toWellFormed());
  return {
    eventId: identifier(event.id),
    at: iso(event.at),
    exceptionValue: message && { ...message, value: cut(message.value, MESSAGE_LENGTH) },
    release: shown('release', event.release),
    environment: screen.field('environment', event.environment).value,
    transaction: shown('transaction'),
    user: shown('user'),
    browser: shown('browser'),
    traceId: event.trace && identifier(event.trace.traceId),
  };
}

function readCursor(cursor: string): Position {
  const [, at, eventId] = /^(\d{1,15})\.([\da-f]{32})$/.exec(cursor) ?? [];
  if (eventId) return [Number(at), eventId];
  throw new Problem(
    'stale_cursor',
    'This cursor does not fit. Pass the nextCursor of the page before, or no cursor.',
  );
}
