import type { Contrast } from '../../../essence/index.ts';
import type { Traits } from '../../event/traits.ts';
import type { Db } from '../../store/store.ts';
import type { Issue } from '../ids.ts';
import { findContrasts, hasCommonValue, merged, type Sample, type Samples } from './contrast.ts';
import { BASELINE_VISITORS, VISITORS_PER_ISSUE } from './sample.ts';
import { dayOf } from './traffic.ts';
import { LEAST_VISITORS, unpackTraits } from './visitors.ts';

/** Browsers update themselves and flags are rolled out, so only traffic from around the issue's own days counts. */
const DAYS_AROUND = 2;

interface Visitor {
  visitor: number;
  traits: Traits;
}

/** Reads what issues are compared with. It remembers that, so one serves a single pass of rebuilds or a single request. */
export type Baselines = (issue: Issue) => Promise<Omit<Samples, 'hit'>>;

/** What sets an issue's visitors apart from the project's other traffic. */
export async function setApartBy(db: Db, issue: Issue, baselines = readBaselines(db)): Promise<Contrast[]> {
  if (issue.events < LEAST_VISITORS) return [];
  const hit = await readVisitors(db, issue.id);
  return hasCommonValue(hit) ? findContrasts({ hit, ...(await baselines(issue)) }) : [];
}

export function readBaselines(db: Db): Baselines {
  const traffics = new Map<string, Sample>();
  const errors = new Map<number, (Visitor & { issue_id: number })[]>();

  return async ({ id, project_id, first_seen, last_seen }) => {
    const [from, to] = [dayOf(first_seen) - DAYS_AROUND, dayOf(last_seen) + DAYS_AROUND];
    const key = `${project_id} ${from} ${to}`;
    const traffic = traffics.get(key) ?? toSample(await readTraffic(db, project_id, from, to));
    const ofErrors = errors.get(project_id) ?? (await readOfErrors(db, project_id));
    traffics.set(key, traffic);
    errors.set(project_id, ofErrors);
    const others = ofErrors.filter(({ issue_id }) => issue_id !== id).slice(0, BASELINE_VISITORS);
    return { traffic, otherErrors: toSample(others) };
  };
}

async function readTraffic(db: Db, projectId: number, from: number, to: number): Promise<Visitor[]> {
  const rows = db
    .selectFrom('traffic')
    .select(['visitor', 'traits'])
    .where('project_id', '=', projectId)
    .where((row) => row.between('day', from, to));
  return unpacked(await rows.orderBy('visitor').limit(BASELINE_VISITORS).execute());
}

/** Enough that a baseline is left when any one issue's own are taken out. */
async function readOfErrors(db: Db, projectId: number) {
  const rows = db
    .selectFrom('issue_visitors')
    .select(['issue_id', 'visitor', 'traits'])
    .where('project_id', '=', projectId);
  return unpacked(
    await rows
      .orderBy('visitor')
      .limit(BASELINE_VISITORS + VISITORS_PER_ISSUE)
      .execute(),
  );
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
