// Brings issues' counts up to date with events that came or left, and asks for the work that follows from that.

import { enqueue } from '../../jobs/queue.ts';
import type { Db } from '../../store/dialect.ts';
import type { IssueRow } from '../stored/ids.ts';
import { DEMOTIONS } from '../stored/priority.ts';
import { saveIssues } from '../stored/write.ts';
import type { TallyChange } from '../tallies/index.ts';
import { changeTallies } from '../tallies/index.ts';
import type { Profile } from '../tallies/profile.ts';
import { measureRates } from '../tallies/rates.ts';
import { ANY } from '../tallies/scopes.ts';
import { tallyEvents } from '../tallies/table.ts';
import { visitorsAdded } from '../tallies/visitors.ts';

/** Events that come to an issue. */
export function arriving(issue: IssueRow, profiles: Profile[]): TallyChange {
  // `began_at` stays, or a backdated event could hide the changes that led to the issue.
  for (const { at } of profiles) {
    issue.first_seen = Math.min(issue.first_seen, at);
    issue.last_seen = Math.max(issue.last_seen, at);
  }
  return { issue, tallied: tallyEvents(profiles), sign: 1 };
}

export function leaving(issue: IssueRow, profiles: Profile[]): TallyChange {
  return { issue, tallied: tallyEvents(profiles), sign: -1 };
}

/** Gives the issues whose rate now escalates. `trx` must hold the project's lock, and the issues have been read in it. */
export async function countEvents(trx: Db, projectId: number, changes: TallyChange[]): Promise<IssueRow[]> {
  const issues = changes.map(({ issue }) => issue);
  const { issue_scopes: scopes = [], issue_visitors: visitors = [] } = await changeTallies(trx, changes);
  const escalating = await measureRates(trx, issues);
  await saveIssues(trx, issues, ['events', 'users', 'first_seen', 'last_seen', 'trend', 'visitor_cutoff']);

  // A plain repeat changes only counts, which an essence gets when it is read.
  const mayBeginEarlier = ({ issue, tallied }: TallyChange): boolean =>
    (tallied.issue_scopes ?? []).some(
      ({ release, first_seen }) =>
        release !== ANY && release !== issue.first_release && first_seen === issue.first_seen,
    );
  const isNamed = new Map(issues.map(({ id, first_release }) => [id, first_release !== null]));
  await enqueue(trx, 'analyse', projectId, [
    ...changes.filter((change) => change.sign < 0 || mayBeginEarlier(change)).map(({ issue }) => issue.id),
    ...scopes
      .filter(({ issue_id, release }) => release === ANY || !isNamed.get(Number(issue_id)))
      .map(({ issue_id }) => Number(issue_id)),
  ]);
  await enqueue(trx, 'compare', projectId, [
    ...visitors.map(({ issue_id }) => Number(issue_id)),
    ...issues.filter(({ demotions }) => demotions & DEMOTIONS.echo).map(({ id }) => id),
  ]);
  await visitorsAdded(trx, projectId, visitors.length);
  return escalating;
}
