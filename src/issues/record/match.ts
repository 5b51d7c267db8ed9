// Finds the stored issues that events belong to.
import { type Db, inChunks } from '../../store/store.ts';
import type { Row } from '../../store/tables.ts';
import type { Occurrence } from './occurrence.ts';

/** By grouping hash. Hashes of one issue give the same object. */
export async function findIssues(
  db: Db,
  projectId: number,
  occurrences: Occurrence[],
): Promise<Map<string, Row<'issues'>>> {
  const rows = await inChunks([...new Set(occurrences.flatMap(({ hashes }) => hashes))], (hashes) =>
    db
      .selectFrom('issue_hashes')
      .innerJoin('issues', 'issues.id', 'issue_hashes.issue_id')
      .selectAll('issues')
      .select('hash')
      .where('issue_hashes.project_id', '=', projectId)
      .where('hash', 'in', hashes)
      .execute(),
  );
  const byId = new Map(rows.map(({ hash: _, ...issue }) => [issue.id, issue]));
  return new Map(rows.map(({ hash, id }) => [hash, byId.get(id) as Row<'issues'>]));
}
