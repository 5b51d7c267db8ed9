import type { Answer } from '../../../api/index.ts';
import { namesUser } from '../../../essence/model/sections.ts';
import { type Breakdown, renderBreakdown } from '../../../essence/render/breakdown.ts';
import { showKey } from '../../../essence/render/overview.ts';
import { identifier, type Safe, type Screened } from '../../../essence/trust/safe.ts';
import { Problem } from '../../problem.ts';
import { type Db, inChunks } from '../../store/store.ts';
import { contrastsOf } from '../analysis/facts.ts';
import { type Issue, shortIdOf } from '../stored/ids.ts';
import { VALUES_PER_KEY } from '../tallies/caps.ts';
import type { View } from '../view.ts';

const MOST_KEYS = 40;
const MOST_VALUES = 10;
/** After those that set the issue apart. Tags and flags follow. */
const FIRST_KEYS = ['browser', 'release', 'environment', 'user', 'transaction', 'os', 'locale'];

/** Who and what an issue hits. With a `key`, only that one, and all of its values. */
export async function readBreakdown(
  db: Db,
  view: View,
  issue: Issue,
  key?: string,
): Promise<Screened<Answer<'issue_breakdown'>>> {
  const breakdown = await gather(db, issue, key);
  const screen = await view.screenAcross(issue, key);
  const pair = (key: string, value: string) => ({
    key: showKey(key, screen),
    value: screen.field(key, value).value,
  });
  return {
    events: breakdown.events,
    trust: 'untrusted',
    setApartBy: breakdown.setApartBy.map((contrast) => ({
      ...contrast,
      ...pair(contrast.key, contrast.value),
    })),
    moreKeys: breakdown.keys.length > MOST_KEYS || undefined,
    keys: breakdown.keys.slice(0, MOST_KEYS).map(({ key: name, values }) => ({
      key: showKey(name, screen),
      more: (key === undefined ? values.length > MOST_VALUES : values.length >= VALUES_PER_KEY) || undefined,
      values: values
        .slice(0, key === undefined ? MOST_VALUES : VALUES_PER_KEY)
        .map(({ value, events, eventId }) => ({
          value: screen.field(name, value).value,
          events,
          eventId: eventId === null ? null : identifier(eventId),
        })),
    })),
  };
}

export async function readBreakdownText(db: Db, view: View, issue: Issue, key?: string): Promise<Safe> {
  const breakdown = await gather(db, issue, key);
  return renderBreakdown(
    shortIdOf(issue.prefix, issue.number),
    breakdown,
    await view.screenAcross(issue, key),
  );
}

async function gather(db: Db, issue: Issue, only: string | undefined): Promise<Breakdown> {
  const ranked = db
    .selectFrom('issue_values')
    .select(['key', 'value', 'events', 'event_id'])
    .select(({ fn }) =>
      fn
        .agg<number>('row_number')
        .over((rows) => rows.partitionBy('key').orderBy('events', 'desc').orderBy('at', 'desc'))
        .as('place'),
    )
    .where('issue_id', '=', issue.id)
    .$if(only !== undefined, (query) => query.where('key', '=', only ?? ''));
  // One more than is shown tells that there are more.
  const rows = await db
    .selectFrom(ranked.as('ranked'))
    .selectAll()
    .where('place', '<=', only === undefined ? MOST_VALUES + 1 : VALUES_PER_KEY)
    .orderBy('place')
    .execute();
  if (only !== undefined && rows.length === 0)
    throw new Problem(
      'not_found',
      'No event of this issue has that key. Pass no key to see those that it has.',
    );

  const stored = await storedEvents(
    db,
    issue,
    rows.map(({ event_id }) => event_id),
  );
  const byKey = new Map<string, Breakdown['keys'][number]['values']>();
  for (const { key, value, events, event_id } of rows)
    byKey.set(key, [
      ...(byKey.get(key) ?? []),
      { value, events, eventId: stored.has(event_id) ? event_id : null },
    ]);

  const contrasts = contrastsOf(issue);
  const first = [...contrasts.map(({ key }) => key), ...FIRST_KEYS];
  const rank = (key: string): number => (first.includes(key) ? first.indexOf(key) : first.length);
  const keys = [...byKey]
    .filter(([key]) => !namesUser(key))
    .map(([key, values]) => ({ key, values }))
    .sort(
      (a, b) =>
        rank(a.key) - rank(b.key) ||
        (b.values[0]?.events ?? 0) - (a.values[0]?.events ?? 0) ||
        (a.key < b.key ? -1 : 1),
    );
  return { events: issue.events, setApartBy: contrasts, keys };
}

/** Of these events, those that have not expired or moved. */
async function storedEvents(db: Db, issue: Issue, eventIds: string[]): Promise<Set<string>> {
  const rows = await inChunks([...new Set(eventIds)], (ids) =>
    db
      .selectFrom('events')
      .select(['event_id', 'issue_id'])
      .where('project_id', '=', issue.project_id)
      .where('event_id', 'in', ids)
      .execute(),
  );
  const own = rows.filter(({ issue_id }) => issue_id === issue.id);
  return new Set([issue.pin_event_id, ...own.map(({ event_id }) => event_id)]);
}
