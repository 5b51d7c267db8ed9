// A project's traffic: for each day, a sample of the visitors that its sessions and root spans tell of.

import type { Scrubber } from '../../event/scrub/scrubber.ts';
import { type Traits, traitsOf } from '../../event/traits.ts';
import { hashUser } from '../../event/user.ts';
import type { Visit } from '../../event/visits.ts';
import { type Db, inChunks } from '../../store/store.ts';
import { DAY } from '../../time.ts';
import { baselineGrew, NO_TRAITS, packTraits, unpackTraits, visitorOf } from './visitors.ts';

export const VISITORS_PER_DAY = 500;
const DAYS_KEPT = 30;

export interface DailyVisit {
  day: number;
  visitor: number;
  traits(): Traits;
}

/** A visitor whose traits have been read. */
export interface Sampled extends Omit<DailyVisit, 'traits'> {
  traits: Traits;
}

export const dayOf = (time: number): number => Math.floor(time / DAY);

export function toDailyVisits(visits: Visit[], scrub: Scrubber, salt: string): DailyVisit[] {
  return visits.map(({ at, user, anonymous, describe }) => ({
    day: dayOf(at),
    visitor: visitorOf(user === null ? anonymous : hashUser(salt, user)),
    traits() {
      const { tags, contexts, request } = describe();
      return traitsOf({ tags: scrub.data(tags), contexts: scrub.data(contexts), request });
    },
  }));
}

/** Reads the traits of those visitors that have a place in the sample. This runs before the project's lock is taken. */
export async function sampleTraffic(db: Db, projectId: number, visits: DailyVisit[]): Promise<Sampled[]> {
  const sampled: Sampled[] = [];
  for (const day of new Set(visits.map(({ day }) => day))) {
    if (day <= dayOf(Date.now()) - DAYS_KEPT) continue;
    const { size, highest } = await measure(db, projectId, day);
    const own = visits.filter((visit) => visit.day === day);
    const visitors = new Map<number, Traits>();
    for (const { visitor, traits } of own.sort((a, b) => a.visitor - b.visitor)) {
      const full = visitors.size === VISITORS_PER_DAY && !visitors.has(visitor);
      if (full || (size >= VISITORS_PER_DAY && visitor > highest)) break;
      const read = traits();
      if (read.size > 0) visitors.set(visitor, new Map([...(visitors.get(visitor) ?? []), ...read]));
    }
    for (const [visitor, traits] of visitors) sampled.push({ day, visitor, traits });
  }
  return sampled;
}

/** `trx` must hold the project's lock. */
export async function recordTraffic(trx: Db, projectId: number, sampled: Sampled[]): Promise<void> {
  for (const day of new Set(sampled.map(({ day }) => day))) {
    const own = sampled.filter((entry) => entry.day === day);
    await recordDay(trx, projectId, day, own);
  }
}

async function recordDay(trx: Db, project_id: number, day: number, sampled: Sampled[]): Promise<void> {
  const ofDay = trx.selectFrom('traffic').where((row) => row.and({ project_id, day }));
  const known = await inChunks(
    sampled.map(({ visitor }) => visitor),
    (visitors) => ofDay.select(['visitor', 'traits']).where('visitor', 'in', visitors).execute(),
  );
  const stored = new Map(known.map(({ visitor, traits }) => [visitor, traits]));
  // A session tells a visitor's browser, and a span their locale and flags.
  const changed = sampled.flatMap(({ visitor, traits }) => {
    const before = stored.get(visitor) ?? NO_TRAITS;
    const after = packTraits(new Map([...unpackTraits(before), ...traits]));
    return after === before ? [] : { project_id, day, visitor, traits: after };
  });
  if (changed.length === 0) return;

  const { size } = await measure(trx, project_id, day);
  await inChunks(changed, (rows) =>
    trx
      .insertInto('traffic')
      .values(rows)
      .onConflict((row) =>
        row
          .columns(['project_id', 'day', 'visitor'])
          .doUpdateSet(({ ref }) => ({ traits: ref('excluded.traits') })),
      )
      .execute(),
  );
  const deletion = trx.deleteFrom('traffic').where('project_id', '=', project_id);
  if (size === 0) await deletion.where('day', '<=', dayOf(Date.now()) - DAYS_KEPT).execute();
  if (size + changed.length > VISITORS_PER_DAY) {
    const last = ofDay
      .select('visitor')
      .orderBy('visitor')
      .limit(1)
      .offset(VISITORS_PER_DAY - 1);
    await deletion.where('day', '=', day).where('visitor', '>', last).execute();
  }
  if (size < VISITORS_PER_DAY) await baselineGrew(trx, project_id, size, size + changed.length);
}

async function measure(db: Db, project_id: number, day: number): Promise<{ size: number; highest: number }> {
  const { size, highest } = await db
    .selectFrom('traffic')
    .select(({ fn }) => [fn.countAll<number>().as('size'), fn.max<number | null>('visitor').as('highest')])
    .where((row) => row.and({ project_id, day }))
    .executeTakeFirstOrThrow();
  return { size, highest: highest ?? 0 };
}
