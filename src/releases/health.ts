import type { SessionCount } from '../event/sessions.ts';
import { type Db, inChunks } from '../store/store.ts';
import { MOST_TRAFFIC, recordReports } from './environments.ts';
import type { Release } from './releases.ts';

/** To three decimals, and never a perfect 1 once something has crashed. Null without sessions. */
export function crashFreeRate({ sessions, crashed }: Pick<Release, 'sessions' | 'crashed'>): number | null {
  if (sessions === 0) return null;
  const rate = Math.round(Math.max(0, 1 - crashed / sessions) * 1000) / 1000;
  return crashed > 0 ? Math.min(rate, 0.999) : rate;
}

export async function recordSessions(trx: Db, projectId: number, counts: SessionCount[]): Promise<void> {
  const news = await onlyNews(trx, projectId, counts);
  const releases = await recordReports(
    trx,
    projectId,
    news.map((count) => ({ ...count, sessions: count.total })),
  );
  const totals = new Map(
    [...releases].map(([version, { sessions, crashed }]) => [version, { sessions, crashed }]),
  );

  for (const { release, total, crashed } of news) {
    const sum = totals.get(release);
    if (!sum) continue;
    sum.sessions = Math.min(sum.sessions + total, MOST_TRAFFIC);
    sum.crashed = Math.min(sum.crashed + crashed, MOST_TRAFFIC);
  }

  for (const release of releases.values()) {
    await trx
      .updateTable('releases')
      .set(totals.get(release.version) ?? {})
      .where('id', '=', release.id)
      .execute();
  }
}

/** A session reports its whole state again and again, in any order. It counts once, and crashes at most once. */
async function onlyNews(trx: Db, projectId: number, counts: SessionCount[]): Promise<SessionCount[]> {
  const sids = [...new Set(counts.map(({ sid }) => sid).filter((sid) => sid !== null))];
  const stored = await inChunks(sids, (chunk) =>
    trx
      .selectFrom('sessions')
      .select(['sid', 'crashed'])
      .where('project_id', '=', projectId)
      .where('sid', 'in', chunk)
      .execute(),
  );
  const hasCrashed = new Map(stored.map(({ sid, crashed }) => [sid, crashed]));

  const news = counts.map((count) => {
    if (count.sid === null) return count;
    const before = hasCrashed.get(count.sid);
    hasCrashed.set(count.sid, before || count.crashed ? 1 : 0);
    return { ...count, total: before === undefined ? 1 : 0, crashed: before ? 0 : count.crashed };
  });

  await inChunks([...hasCrashed], (chunk) =>
    trx
      .insertInto('sessions')
      .values(
        chunk.map(([sid, crashed]) => ({ project_id: projectId, sid, crashed, received_at: Date.now() })),
      )
      .onConflict((row) =>
        row.columns(['project_id', 'sid']).doUpdateSet((set) => ({ crashed: set.ref('excluded.crashed') })),
      )
      .execute(),
  );
  return news;
}
