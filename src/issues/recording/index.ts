// Records a batch of events in one transaction, which must hold the project's lock.

import { sql } from 'kysely';
import { enqueueIssues } from '../../jobs/queue.ts';
import { recordReports } from '../../releases/environments.ts';
import { count } from '../../store/counters.ts';
import type { Db } from '../../store/dialect.ts';
import { chunksOf, inChunks } from '../../store/store.ts';
import { keepStacks } from '../stored/events.ts';
import { updateIssue } from '../stored/write.ts';
import type { Profile } from '../tallies/profile.ts';
import { LONGEST_ECHO_DELAY } from '../tallies/profile.ts';
import type { Assigned } from './assign.ts';
import { assignIssues } from './assign.ts';
import { withoutCopies } from './copies.ts';
import { arriving, countEvents } from './count.ts';
import { noteLateEvents } from './late-events.ts';
import type { Occurrence } from './occurrence.ts';
import { pinRules } from './pin.ts';

/** Gives the issues that the events went to. One that is already stored, or is a copy of one, is left out. `quiet` alerts nobody. */
export async function recordEvents(
  trx: Db,
  projectId: number,
  sent: Occurrence[],
  quiet = false,
): Promise<Assigned[]> {
  if (sent.length === 0) return [];
  const fresh = await withoutCopies(trx, projectId, await withoutRepeats(trx, projectId, sent));
  const releases = await recordReports(
    trx,
    projectId,
    fresh.map(({ profile }) => profile),
  );
  const assigned = await assignIssues(
    trx,
    projectId,
    fresh,
    pinRules(trx, releases),
    quiet ? null : 'issue.new',
  );
  const profilesOf = ({ occurrences }: Assigned): Profile[] => occurrences.map(({ profile }) => profile);

  await compareEchoes(trx, assigned);
  await storeEvents(trx, projectId, assigned);
  const escalating = await countEvents(
    trx,
    projectId,
    assigned.map((entry) => arriving(entry.issue, profilesOf(entry))),
  );
  for (const { id, announce } of escalating)
    await updateIssue(trx, id, {
      status: 'ESCALATING',
      status_at: Date.now(),
      announce: announce ?? (quiet ? null : 'issue.escalating'),
    });
  for (const entry of assigned)
    if (entry.issue.status === 'RESOLVED') await noteLateEvents(trx, entry.issue, profilesOf(entry));

  if (!quiet)
    await count(trx, projectId, [
      ['dropped:duplicate', sent.length - fresh.length],
      ['quarantined', assigned.filter(({ issue, repinned }) => repinned && !issue.pin_clean).length],
    ]);
  return assigned;
}

async function withoutRepeats(trx: Db, projectId: number, occurrences: Occurrence[]): Promise<Occurrence[]> {
  const stored = await inChunks(
    occurrences.map(({ event }) => event.id),
    (ids) => {
      const among = (table: 'events' | 'deleted_events') =>
        trx
          .selectFrom(table)
          .select('event_id')
          .where('project_id', '=', projectId)
          .where('event_id', 'in', ids);
      return among('events').unionAll(among('deleted_events')).execute();
    },
  );
  const seen = new Set(stored.map(({ event_id }) => event_id));
  return occurrences.filter(({ event }) => !seen.has(event.id) && seen.add(event.id));
}

async function storeEvents(trx: Db, projectId: number, assigned: Assigned[]): Promise<void> {
  await keepStacks(
    trx,
    projectId,
    assigned.flatMap(({ occurrences }) => occurrences.map(({ packed }) => packed)),
  );
  const rows = assigned.flatMap(({ issue, occurrences }) =>
    occurrences.map(({ event, receivedAt, packed, profile, report }) => ({
      project_id: projectId,
      event_id: event.id,
      issue_id: issue.id,
      at: event.at,
      received_at: receivedAt,
      data: packed.data,
      stack: packed.stack ?? null,
      ...profile.columns,
      ...report,
    })),
  );
  await inChunks(rows, (chunk) => trx.insertInto('events').values(chunk).execute());
}

/** Of one chunk of traces. More is a process that never began a new one. */
const MOST_TRACED = 5000;

/** Compares again the issues that share a trace with a server's error of another issue, which may be their cause. */
async function compareEchoes(trx: Db, assigned: Assigned[]): Promise<void> {
  const arrived = assigned.flatMap(({ issue, occurrences }) =>
    occurrences.flatMap(
      ({
        profile: {
          at,
          columns: { trace_id, on_server },
        },
      }) => (trace_id ? { issue_id: issue.id, trace_id, on_server, at } : []),
    ),
  );
  const since = Math.min(...arrived.map(({ at }) => at)) - LONGEST_ECHO_DELAY;
  const stored = await inChunks([...new Set(arrived.map(({ trace_id }) => trace_id))], (ids) =>
    trx
      .selectFrom('events')
      .select(['issue_id', 'trace_id', 'on_server'])
      .where('trace_id', 'in', ids)
      .where('on_server', 'in', [0, 1])
      .where('at', '>=', since)
      .limit(MOST_TRACED)
      .execute(),
  );

  const all = [...arrived, ...stored];
  const servers = new Map<string | null, Set<number>>();
  for (const { trace_id, issue_id, on_server } of all)
    if (on_server) servers.set(trace_id, (servers.get(trace_id) ?? new Set<number>()).add(issue_id));
  const echoes = all.filter(
    ({ trace_id, issue_id }) =>
      (servers.get(trace_id)?.size ?? 0) > Number(servers.get(trace_id)?.has(issue_id) ?? 0),
  );
  for (const ids of chunksOf([...new Set(echoes.map(({ issue_id }) => issue_id))]))
    await enqueueIssues(trx, 'compare', sql`id in (${sql.join(ids)})`);
}
