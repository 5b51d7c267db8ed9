// How much each project has stored. The tables come from the schema, so a new one counts without being listed here.
import { sql } from 'kysely';
import { releaseSchema } from '../store/setup.ts';
import type { Store } from '../store/store.ts';

/** Bytes by what they go with: a table's own name, or that of the table whose rows take them along when deleted. */
export type Usage = Map<string, number>;

/** The columns that name such a row, with its table. */
const PARENTS = Object.entries({ issue_id: 'issues', bundle_id: 'bundles', release_id: 'releases' });
/** Events are deleted without their issue, and take their stacks along. */
const WITH_EVENTS = ['events', 'stacks'];
/** What passes through has limits of its own. */
const PASSING = ['inbox', 'upload_chunks'];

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
    const [column, parent] = PARENTS.find(([column]) => columns.includes(column)) ?? [];
    const owner = columns.includes('project_id')
      ? sql`project_id`
      : column &&
        parent &&
        sql`(select project_id from ${sql.table(parent)} where id = ${sql.ref(`${name}.${column}`)})`;
    if (!owner || PASSING.includes(name)) continue;
    add(
      WITH_EVENTS.includes(name) ? 'events' : (parent ?? name),
      await engine.bytesBy(db, name, columns, owner),
    );
  }

  const parked = await sql<{ owner: number; bytes: number }>`select project_id as owner, sum(size) as bytes
    from inbox where due_at is null group by project_id`.execute(db);
  add('inbox', parked.rows);
  return projects;
}

export function totalOf(usage: Usage): number {
  return [...usage.values()].reduce((sum, bytes) => sum + bytes, 0);
}
