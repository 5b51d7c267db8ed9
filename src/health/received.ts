// Checks of what senders sent.

import { UNMAPPED } from '../../essence/hydration/frames.ts';
import { UNRESOLVED } from '../../essence/hydration/unresolved.ts';
import type { UnmappedReason, UnresolvedReason } from '../../essence/model/facts.ts';
import { duration, plural } from '../../essence/trust/safe.ts';
import { command } from '../command.ts';
import { readStats } from '../stats.ts';
import type { Db } from '../store/dialect.ts';
import { SECOND } from '../time.ts';
import type { Check } from './check.ts';

/** A set-up is judged by this many issues, so that a fault which was mended stops showing. */
const LATEST_ISSUES = 20;

export function latestIssues(db: Db, projectId: number) {
  return db
    .selectFrom('issues')
    .select(['last_seen', 'pin_release_id', 'source_gap', 'symbol_gap'])
    .where('project_id', '=', projectId)
    .where('noise', 'is', null)
    .orderBy('last_seen', 'desc')
    .limit(LATEST_ISSUES)
    .execute();
}

export const checkEvents: Check = async ({ store: { db } }, { id }) => {
  const { items, dropped, inbox } = await readStats(db, [id]);
  const invalid = dropped.invalid ?? 0;
  const [latest] = await latestIssues(db, id);
  if (latest) {
    const age = duration(Math.max(0, Math.round((Date.now() - latest.last_seen) / SECOND)));
    return { message: `Events arrive. The latest error was ${age} ago.` };
  }
  if (invalid > 0 && invalid >= Object.values(items).reduce((sum, count) => sum + count, 0))
    return {
      message: `Nothing that arrived could be read: ${plural(invalid, 'invalid item')}.`,
      remedy: 'Send with a Sentry SDK, and check that no proxy changes the body on its way.',
    };
  if (Object.keys(items).length + inbox.envelopes > 0)
    return { message: 'Data arrives, with no error so far.' };
  return {
    message: 'No event has arrived.',
    remedy: `Give the app's Sentry SDK the DSN from \`${command('project list')}\`, and check that the app can reach that address.`,
  };
};

const adviceFor = (reason: UnmappedReason | UnresolvedReason): string =>
  reason in UNRESOLVED ? UNRESOLVED[reason as UnresolvedReason].advice : UNMAPPED[reason as UnmappedReason];

export const checkMaps: Check = async ({ store: { db } }, { id }) => {
  const issues = await latestIssues(db, id);
  const gaps = issues.flatMap(({ symbol_gap }) => symbol_gap ?? []);
  if (gaps.length === 0) return { message: 'No recent issue lacks a source map or a debug file.' };
  return {
    message: `A source map or debug file is missing or unreadable for ${gaps.length} of the latest ${plural(issues.length, 'issue')}.`,
    remedy: [...new Set(gaps)].map(adviceFor).join(' '),
  };
};

export const checkParked: Check = async ({ store: { db } }, { id }) => {
  const { failed } = await readStats(db, [id]);
  if (failed === 0) return { message: 'No work is parked.' };
  return {
    message: `Work kept failing, and was parked: ${plural(failed, 'item')}.`,
    remedy: `Read the cause with \`${command('parked list')}\`, mend it, and run \`${command('parked retry')}\`.`,
  };
};
