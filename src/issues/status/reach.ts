import { mainEnvironments } from '../../releases/environment-names.ts';
import type { Db } from '../../store/dialect.ts';
import { ANY } from '../tallies/scopes.ts';
import type { Reach } from './rules.ts';

/** Reads where these issues have happened, and gives a look-up by id. */
export async function readReaches(db: Db, issueIds: number[]): Promise<(issueId: number) => Reach> {
  const rows = await db
    .selectFrom('issue_scopes')
    .select(['issue_id', 'environment', 'release', 'events'])
    .where('issue_id', 'in', issueIds)
    .where('environment', '!=', ANY)
    .execute();

  return (issueId) => {
    const scopes = rows.filter(({ issue_id }) => issue_id === issueId);
    const environments = [...new Set(scopes.map(({ environment }) => environment))];
    const homes = mainEnvironments(environments);
    const atHome = scopes.filter(({ environment }) => homes.includes(environment));
    const sum = (some: typeof scopes): number => some.reduce((total, { events }) => total + events, 0);
    const named = atHome.filter(({ release }) => release !== ANY);
    // An environment's own row has all of its events, those of no release among them.
    const events = sum(atHome) - sum(named);
    return {
      environments,
      releases: [...named.map(({ release }) => release), ...(events > sum(named) ? [''] : [])],
      events,
    };
  };
}
