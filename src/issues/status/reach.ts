import { mainEnvironments } from '../../releases/environment-names.ts';
import type { Db } from '../../store/dialect.ts';
import type { Row } from '../../store/schema.ts';
import { ANY } from '../tallies/scopes.ts';

type Scope = Pick<Row<'issue_scopes'>, 'environment' | 'release' | 'events' | 'first_seen'>;

/** Where an issue has happened. Environments are in lower case, and no release is the empty string. */
export interface Reach {
  /** One for each environment, and one for each release in it. */
  scopes: Scope[];
  environments: string[];
  /** These two are of its main environments. */
  releases: Set<string>;
  events: number;
}

/** Reads where these issues have happened, and gives a look-up by id. */
export async function readReaches(db: Db, issueIds: number[]): Promise<(issueId: number) => Reach> {
  const rows = await db
    .selectFrom('issue_scopes')
    .select(['issue_id', 'environment', 'release', 'events', 'first_seen'])
    .where('issue_id', 'in', issueIds)
    .where('environment', '!=', ANY)
    .execute();
  return (issueId) => reachOf(rows.filter(({ issue_id }) => issue_id === issueId));
}

export function reachOf(scopes: Scope[]): Reach {
  const environments = [...new Set(scopes.map(({ environment }) => environment))];
  const homes = mainEnvironments(environments);
  const atHome = scopes.filter(({ environment }) => homes.includes(environment));
  const sum = (some: Scope[]): number => some.reduce((total, { events }) => total + events, 0);
  const named = atHome.filter(({ release }) => release !== ANY);
  // An environment's own row has all of its events, those of no release among them.
  const events = sum(atHome) - sum(named);
  const releases = new Set([...named.map(({ release }) => release), ...(events > sum(named) ? [''] : [])]);
  return { scopes, environments, releases, events };
}
