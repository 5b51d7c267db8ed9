// How much each project has stored. The tables come from the schema, so a new one counts without being listed here.

import { sql } from 'kysely';
import { releaseSchema } from '../store/catalog.ts';
import type { Db, Passing } from '../store/dialect.ts';
import { OWNERS } from '../store/purge.ts';
import type { Store } from '../store/store.ts';
import { inProjects } from '../store/within.ts';

/** Bytes by what they go with: a table's own name, or that of the table whose rows take them along when deleted. */
export type Usage = Map<string, number>;

/** These go without their issue. Events take their stacks along. */
const OWN_GROUPS: Partial<Record<string, string>> = {
  events: 'events',
  stacks: 'events',
  expired_tallies: 'expired_tallies',
};

export const PASSING: Passing[] = [
  ['inbox', 'body'],
  ['outbox', 'body'],
  ['upload_chunks', 'data'],
];

/** By project. For a large table it is an estimate. */
export async function measureUsage({ db, engine }: Store): Promise<Map<number, Usage>> {
  const projects = new Map<number, Usage>();
  function add(group: string, rows: { owner: number; bytes: number }[]): void {
    for (const { owner, bytes } of rows) {
      const usage = projects.get(owner) ?? new Map();
      projects.set(owner, usage.set(group, (usage.get(group) ?? 0) + bytes));
    }
  }

  for (const { name, columns } of (await releaseSchema()).tables) {
    const [parent, column] = Object.entries(OWNERS).find(([, column]) => columns.includes(column)) ?? [];
    const owner = columns.includes('project_id')
      ? sql`project_id`
      : column &&
        parent &&
        sql`(select project_id from ${sql.table(parent)} where id = ${sql.ref(`${name}.${column}`)})`;
    if (!owner || PASSING.some(([table]) => table === name)) continue;
    add(OWN_GROUPS[name] ?? parent ?? name, await engine.bytesBy(db, name, columns, owner));
  }

  add('inbox', await parkedBytes(db));
  return projects;
}

export function parkedBytes(db: Db): Promise<{ owner: number; bytes: number }[]> {
  return db
    .selectFrom('inbox')
    .select(['project_id as owner', sql<number>`sum(size)`.as('bytes')])
    .where(inProjects(null))
    .where('due_at', 'is', null)
    .groupBy('project_id')
    .execute();
}

export function totalOf(usage: Usage): number {
  return [...usage.values()].reduce((sum, bytes) => sum + bytes, 0);
}
