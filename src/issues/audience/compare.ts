import type { Contrast } from '../../../essence/index.ts';
import type { Db } from '../../store/store.ts';
import type { Issue } from '../ids.ts';
import { findContrasts, hasCommonValue, type Sample } from './contrast.ts';
import { BASELINE_VISITORS, VISITORS_PER_ISSUE } from './sample.ts';
import { dayOf } from './traffic.ts';
import { LEAST_VISITORS, unpackTraits } from './visitors.ts';

/** Browsers update themselves and flags are rolled out, so only traffic from around the issue's own days counts. */
const DAYS_AROUND = 2;

/** What sets an issue's visitors apart from the project's other traffic. */
export async function setApartBy(db: Db, issue: Issue): Promise<Contrast[]> {
  if (issue.events < LEAST_VISITORS) return [];
  const hit = await readVisitors(db, issue.id);
  if (!hasCommonValue(hit)) return [];

  const lowest = (table: 'traffic' | 'issue_visitors') =>
    db
      .selectFrom(table)
      .select(['visitor', 'traits'])
      .where('project_id', '=', issue.project_id)
      .orderBy('visitor')
      .limit(BASELINE_VISITORS);
  const traffic = await lowest('traffic')
    .where((row) =>
      row.between('day', dayOf(issue.first_seen) - DAYS_AROUND, dayOf(issue.last_seen) + DAYS_AROUND),
    )
    .execute();
  const otherErrors = await lowest('issue_visitors').where('issue_id', '!=', issue.id).execute();
  return findContrasts({ hit, traffic: toSample(traffic), otherErrors: toSample(otherErrors) });
}

export async function readVisitors(db: Db, issueId: number): Promise<Sample> {
  const own = db.selectFrom('issue_visitors').select(['visitor', 'traits']).where('issue_id', '=', issueId);
  return toSample(await own.orderBy('visitor').limit(VISITORS_PER_ISSUE).execute());
}

function toSample(rows: { visitor: number; traits: string }[]): Sample {
  const sample: Sample = new Map();
  for (const { visitor, traits } of rows) {
    const [earlier, own] = [sample.get(visitor), unpackTraits(traits)];
    sample.set(visitor, earlier ? new Map([...earlier, ...own]) : own);
  }
  return sample;
}
