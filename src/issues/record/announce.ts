import { type Db, inChunks } from '../../store/store.ts';
import type { Touched } from './count.ts';

/** Notes what to tell the project's webhook. It is sent once the issue's essence has been rebuilt. */
export async function announce(trx: Db, touched: Touched[]): Promise<void> {
  for (const news of new Set(touched.flatMap(({ news }) => news ?? []))) {
    const ids = touched.filter((entry) => entry.news === news).map(({ issue }) => issue.id);
    await inChunks(ids, (chunk) =>
      trx.updateTable('essences').set({ announce: news }).where('issue_id', 'in', chunk).execute(),
    );
  }
}
