// Work that kept failing, and waits for a person.

import type { Answer } from '../../api/index.ts';
import type { Db } from '../store/dialect.ts';
import type { Within } from '../store/within.ts';
import { isWithin } from '../store/within.ts';
import { IS_PARKED } from './lease.ts';

type Parked = Answer<'list_parked'>;

const MOST_LISTED = 1000;
/** The jobs that are about one issue, by the names that the API has for them. */
const OF_ISSUES: Partial<Record<string, 'rebuild' | 'regroup'>> = { analyse: 'rebuild', regroup: 'regroup' };

export async function listParkedJobs(
  db: Db,
  within: Within,
): Promise<Required<Pick<Parked, 'issues' | 'jobs'>>> {
  const rows = await db
    .selectFrom('jobs')
    .innerJoin('projects', 'projects.id', 'project_id')
    .select(['slug as project', 'kind', 'key', 'error'])
    .where(IS_PARKED)
    .$if(within !== null, (query) => query.where(isWithin(within)))
    .orderBy('jobs.id', 'desc')
    .limit(MOST_LISTED)
    .$narrowType<{ error: string }>()
    .execute();
  return {
    issues: rows.flatMap(({ project, kind, key, error }) => {
      const work = OF_ISSUES[kind];
      return work ? { issueId: key, project, work, error } : [];
    }),
    jobs: rows
      .filter(({ kind }) => !OF_ISSUES[kind])
      .map(({ project, kind, error }) => ({ project, work: kind, error })),
  };
}
