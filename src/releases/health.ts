import type { Health } from '../../essence/model/facts.ts';
import type { SessionCount } from '../event/sessions.ts';
import { type Db, inChunks } from '../store/store.ts';
import { MOST_TRAFFIC, recordReports } from './environments.ts';
import type { Release } from './releases.ts';

type Totals = Pick<Release, 'sessions' | 'crashed' | 'unhandled'>;

const MILLION = 1_000_000;

/** Both are null without sessions. */
export function healthOf({ sessions, crashed, unhandled }: Totals): Health {
  if (sessions === 0) return { crashFreeRate: null, unhandledRate: null };
  const [crashes, unhandledErrors] = [shareOf(crashed, sessions), shareOf(unhandled, sessions)];
  return { crashFreeRate: (MILLION - crashes) / MILLION, unhandledRate: unhandledErrors / MILLION };
}

/** In millionths. A share has three decimals, a rare one has as many as show it, and none is rounded away. */
function shareOf(count: number, sessions: number): number {
  const exact = Math.min((MILLION * count) / sessions, MILLION);
  const step = exact >= 5000 ? 1000 : exact >= 500 ? 100 : exact >= 50 ? 10 : 1;
  return Math.max(Math.round(exact / step) * step, Math.sign(count));
}

export async function recordSessions(trx: Db, projectId: number, counts: SessionCount[]): Promise<void> {
  const news = await onlyNews(trx, projectId, counts);
  const releases = await recordReports(
    trx,
    projectId,
    news.map((count) => ({ ...count, sessions: count.total })),
  );
  const add = (sum: number, more: number): number => Math.min(Math.max(sum + more, 0), MOST_TRAFFIC);
  for (const { release, total, crashed, unhandled } of news) {
    const sum = releases.get(release);
    if (!sum) continue;
    sum.sessions = add(sum.sessions, total);
    sum.crashed = add(sum.crashed, crashed);
    sum.unhandled = add(sum.unhandled, unhandled);
  }
  for (const { id, sessions, crashed, unhandled } of releases.values())
    await trx.updateTable('releases').set({ sessions, crashed, unhandled }).where('id', '=', id).execute();
}

/** A session reports its whole state again and again, in any order. It counts once, under the worst that it reported. */
async function onlyNews(trx: Db, projectId: number, counts: SessionCount[]): Promise<SessionCount[]> {
  const sids = [...new Set(counts.map(({ sid }) => sid).filter((sid) => sid !== null))];
  const stored = await inChunks(sids, (chunk) =>
    trx
      .selectFrom('sessions')
      .select(['sid', 'crashed', 'unhandled'])
      .where('project_id', '=', projectId)
      .where('sid', 'in', chunk)
      .execute(),
  );
  const states = new Map(stored.map((state) => [state.sid, state]));

  const news = counts.map((count) => {
    if (count.sid === null) return count;
    const before = states.get(count.sid);
    const crashed = before?.crashed || count.crashed ? 1 : 0;
    const unhandled = !crashed && (before?.unhandled || count.unhandled) ? 1 : 0;
    states.set(count.sid, { sid: count.sid, crashed, unhandled });
    return {
      ...count,
      total: before ? 0 : 1,
      crashed: crashed - (before?.crashed ?? 0),
      unhandled: unhandled - (before?.unhandled ?? 0),
    };
  });

  await inChunks([...states.values()], (chunk) =>
    trx
      .insertInto('sessions')
      .values(chunk.map((state) => ({ ...state, project_id: projectId, received_at: Date.now() })))
      .onConflict((row) =>
        row.columns(['project_id', 'sid']).doUpdateSet(({ ref }) => ({
          crashed: ref('excluded.crashed'),
          unhandled: ref('excluded.unhandled'),
        })),
      )
      .execute(),
  );
  return news;
}
