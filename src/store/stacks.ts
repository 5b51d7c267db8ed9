import { type Db, inChunks } from './store.ts';

/** Deletes the stacks of these deleted events that no other event has. `trx` must hold the project's lock. */
export async function dropUnusedStacks(
  trx: Db,
  projectId: number,
  gone: { stack?: string | null }[],
): Promise<void> {
  await inChunks([...new Set(gone.flatMap(({ stack }) => stack ?? []))], (digests) =>
    trx
      .deleteFrom('stacks')
      .where('project_id', '=', projectId)
      .where('digest', 'in', digests)
      .where(({ not, exists, selectFrom }) =>
        not(
          exists(
            selectFrom('events')
              .select('stack')
              .whereRef('stack', '=', 'digest')
              .whereRef('events.project_id', '=', 'stacks.project_id'),
          ),
        ),
      )
      .execute(),
  );
}
