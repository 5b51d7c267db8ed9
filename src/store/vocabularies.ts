import { sql } from 'kysely';
import type { Db } from './store.ts';

/** Notes that these projects' source may have changed. Those that never had any are left alone. */
export async function markVocabularies(db: Db, projectIds: number[]): Promise<void> {
  if (projectIds.length === 0) return;
  await sql`insert into vocabularies (project_id, due_at)
    select id, cast(${Date.now()} as bigint) from projects
    where id in (${sql.join([...new Set(projectIds)])}) and (
      repo is not null
      or exists (select 1 from artifact_revisions where project_id = projects.id)
      or exists (select 1 from vocabularies where project_id = projects.id and edition <> '')
    )
    order by id
    on conflict (project_id) do update
    set wanted = vocabularies.wanted + 1, due_at = coalesce(vocabularies.due_at, excluded.due_at)`.execute(
    db,
  );
}
