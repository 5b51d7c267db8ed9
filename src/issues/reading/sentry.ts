import type { IssueDetail } from '../../../api/issues.ts';
import { identifier, type Screened } from '../../../essence/trust/safe.ts';
import type { Db } from '../../store/store.ts';
import type { Issue } from '../stored/ids.ts';
import { linkedPairs } from '../stored/sentry-ids.ts';
import type { View } from '../view.ts';

const MOST_SHOWN = 20;

/** The issues in Sentry that have events of this one. Sentry gave out their names, and no sender did. */
export async function readSentryIssues(
  db: Db,
  view: View,
  issue: Issue,
): Promise<Screened<IssueDetail['sentry']>> {
  const screen = await view.screen(issue.project_id);
  const rows = await linkedPairs(db)
    .select(['sentry_issues.sentry_id', 'short_id', 'permalink'])
    .where('issue_id', '=', issue.id)
    .orderBy('sentry_issues.sentry_id')
    .limit(MOST_SHOWN)
    .execute();
  return rows.map(({ sentry_id, short_id, permalink }) => ({
    id: identifier(sentry_id),
    shortId: short_id === null ? null : identifier(short_id),
    // The strict view shows no address.
    url: permalink === null || view.name === 'strict' ? null : screen.text(permalink, 'code').value,
  }));
}
