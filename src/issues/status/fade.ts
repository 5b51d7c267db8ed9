import type { Status } from '../../../essence/model/terms.ts';
import type { Context } from '../../context.ts';
import type { Db } from '../../store/dialect.ts';
import { inProjects } from '../../store/within.ts';
import { DAY } from '../../time.ts';
import { updateIssue } from '../stored/write.ts';

/** How long each passing status lasts before the issue is just ongoing. */
const FADES_AFTER: [Status, number][] = [
  ['NEW', 7 * DAY],
  ['REGRESSED', 7 * DAY],
  ['ESCALATING', DAY],
];

/** Turns a batch of issues whose status has run its time into ongoing ones. Says whether there were any. */
export async function fadeStatuses({ store }: Context): Promise<boolean> {
  const due = (db: Db) =>
    db
      .selectFrom('issues')
      .select(['id', 'project_id'])
      .where((issue) =>
        issue.or(
          FADES_AFTER.map(([status, age]) =>
            issue('status', '=', status).and('status_at', '<', Date.now() - age),
          ),
        ),
      );
  const found = await due(store.db).where(inProjects(null)).limit(200).execute();
  if (found.length === 0) return false;
  await store.write(
    found.map(({ project_id }) => project_id),
    async (trx) => {
      for (const { id } of await due(trx)
        .where(
          'id',
          'in',
          found.map(({ id }) => id),
        )
        .execute())
        await updateIssue(trx, id, { status: 'ONGOING' });
    },
  );
  return true;
}
