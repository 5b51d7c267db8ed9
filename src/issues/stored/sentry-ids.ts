// Sentry's names for issues, beside the relay's own.

import { sql } from 'kysely';
import { reanalyse } from '../../jobs/reanalyse.ts';
import type { Db } from '../../store/store.ts';
import { isWithin, type Within } from '../../store/within.ts';
import { RELAY_PREFIX } from './ids.ts';

/** Sentry counts in base 32, so a short id may end in letters. */
export const SHORT_ID = /^[\w-]{1,70}-[\da-z]{1,9}$/i;

/** Of the issues that share events with the Sentry issue of this id or short id, an open one with the most events. */
export async function linkedIssue(db: Db, within: Within, name: string): Promise<number | undefined> {
  const issue = await linkedPairs(db)
    .innerJoin('issues', 'issues.id', 'issue_id')
    .select('issues.id')
    .where(isWithin(within, 'sentry_issues.project_id'))
    .where(/^\d+$/.test(name) ? 'sentry_issues.sentry_id' : 'short_id', '=', name.toUpperCase())
    .orderBy(sql`issues.status in ('RESOLVED', 'IGNORED')`)
    .orderBy('events', 'desc')
    .orderBy('issues.id')
    .limit(1)
    .executeTakeFirst();
  return issue?.id;
}

export function linkedPairs(db: Db) {
  return db
    .selectFrom('sentry_links')
    .innerJoin('sentry_issues', (join) =>
      join
        .onRef('sentry_issues.project_id', '=', 'sentry_links.project_id')
        .onRef('sentry_issues.sentry_id', '=', 'sentry_links.sentry_id'),
    );
}

/** Where Sentry's short ids begin as a project's here do, the project's become `RELAY-SHOP-7`. No name then means two issues. */
export async function yieldPrefix(trx: Db, sentryShortId: string): Promise<void> {
  const slug = sentryShortId.toLowerCase().replace(/-\w+$/, '');
  const project = await trx
    .selectFrom('projects')
    .select('id')
    .where('slug', '=', slug)
    .where('id_prefix', 'is', null)
    .executeTakeFirst();
  if (!project) return;
  await trx
    .updateTable('projects')
    .set({ id_prefix: RELAY_PREFIX + slug })
    .where('id', '=', project.id)
    .execute();
  await reanalyse.project(trx, project.id);
}
