import type { Contrast } from '../../../essence/model/facts.ts';
import type { Traits } from '../../event/traits.ts';
import type { Db } from '../../store/store.ts';
import type { Issue } from '../stored/ids.ts';
import { VISITORS_PER_ISSUE } from '../tallies/caps.ts';
import { dayOf } from '../tallies/traffic.ts';
import { BASELINE_VISITORS, LEAST_VISITORS, unpackTraits } from '../tallies/visitors.ts';
import { findContrasts, hasCommonValue, merged, type Sample } from './contrast.ts';

/** Browsers update themselves and flags are rolled out, so only traffic from around the issue's own days counts. */
const DAYS_AROUND = 2;

interface Visitor {
  visitor: number;
  traits: Traits;
}

/** What sets an issue's visitors apart from the project's other traffic. */
export async function setApartBy(db: Db, issue: Issue): Promise<Contrast[]> {
  if (issue.events < LEAST_VISITORS) return [];
  const hit = await readVisitors(db, issue.id);
  if (!hasCommonValue(hit)) return [];
  const traffic = await readTraffic(
    db,
    issue.project_id,
    dayOf(issue.first_seen) - DAYS_AROUND,
    dayOf(issue.last_seen) + DAYS_AROUND,
  );
  return findContrasts({
    hit,
    traffic: toSample(traffic),
    otherErrors: toSample(await readOfOthers(db, issue)),
  });
}

async function readTraffic(db: Db, projectId: number, from: number, to: number): Promise<Visitor[]> {
  const rows = db
    .selectFrom('traffic')
    .select(['visitor', 'traits'])
    .where('project_id', '=', projectId)
    .where((row) => row.between('day', from, to));
  return unpacked(await rows.orderBy('visitor').limit(BASELINE_VISITORS).execute());
}

export async function readVisitors(db: Db, issueId: number): Promise<Sample> {
  const own = db.selectFrom('issue_visitors').select(['visitor', 'traits']).where('issue_id', '=', issueId);
  return toSample(unpacked(await own.orderBy('visitor').limit(VISITORS_PER_ISSUE).execute()));
}

/** Visitors who are alike share one object. */
function unpacked<T extends { traits: string }>(rows: T[]): (Omit<T, 'traits'> & { traits: Traits })[] {
  const kinds = new Map(
    [...new Set(rows.map(({ traits }) => traits))].map((packed) => [packed, unpackTraits(packed)]),
  );
  return rows.map((row) => ({ ...row, traits: kinds.get(row.traits) as Traits }));
}

function toSample(visitors: Visitor[]): Sample {
  const sample: Sample = new Map();
  for (const { visitor, traits } of visitors) sample.set(visitor, merged(sample.get(visitor), traits));
  return sample;
}

async function readOfOthers(db: Db, { id, project_id }: Issue): Promise<Visitor[]> {
  const rows = db
    .selectFrom('issue_visitors')
    .select(['visitor', 'traits'])
    .where('project_id', '=', project_id)
    .where('issue_id', '!=', id);
  return unpacked(await rows.orderBy('visitor').limit(BASELINE_VISITORS).execute());
}
