// The last step of a regrouping: what becomes of an issue whose events have moved.

import type { Write } from '../../jobs/job.ts';
import type { Db } from '../../store/dialect.ts';
import { movePin } from '../recording/pin.ts';
import type { Issue, IssueRow } from '../stored/ids.ts';
import { findIssue, isClosed } from '../stored/ids.ts';
import { hasEvents, ofIssue } from '../stored/pages.ts';
import { readIssueRow, removeIssue, updateIssue } from '../stored/write.ts';
import { moveExpired, replaceIssue } from './absorb.ts';
import { choosePin, narrowDates } from './events.ts';
import { inheritFix } from './inherit.ts';

export interface Successor {
  id: number;
  /** How many events it took. */
  events: number;
  /** Whether it began with this regrouping. */
  opened: boolean;
}

type Heir = IssueRow & Pick<Successor, 'opened'>;

/**
 * Passes an issue's status to its largest successor. If no event stayed, that one also takes over its ids and what it
 * knew of expired events, and the issue goes.
 */
export async function prepareHandOver(
  db: Db,
  before: Issue,
  successors: Successor[],
  departedPin: string | undefined,
): Promise<Write<never>> {
  const next =
    before.pin_event_id === departedPin
      ? await choosePin(db, before.project_id, ofIssue(before.id))
      : undefined;

  return async (trx) => {
    const issue = await readIssueRow(trx, before.id);
    const heirs = await readHeirs(trx, before, successors);
    const [largest] = heirs;
    if (!issue || !largest) return undefined;
    const { opened, ...heir } = largest;
    const pinLeft = issue.pin_event_id === departedPin;
    const stays = !pinLeft || (await hasEvents(trx, issue.id));
    if (stays && pinLeft && !next) return {};
    if (!stays && !(await moveExpired(trx, issue, heir))) return {};

    await inheritStatus(trx, issue, largest);
    if (stays) {
      if (pinLeft && next) await movePin(trx, issue, next.pin, next.occurrence);
      await narrowDates(trx, issue);
    } else {
      // Dates that no successor has are those of expired events, which go to the largest.
      const first_seen = heirs.some((other) => other.first_seen <= issue.first_seen)
        ? heir.first_seen
        : issue.first_seen;
      const last_seen = heirs.some((other) => other.last_seen >= issue.last_seen)
        ? heir.last_seen
        : issue.last_seen;
      // A regrouping announces nothing, but an announcement that was still waiting passes on.
      const announce = heir.announce ?? (opened ? issue.announce : null);
      await replaceIssue(trx, issue, heir, { first_seen, last_seen, announce });
    }

    // One that was opened for a pinned event which had expired may have been given nothing else.
    for (const { id } of heirs) if ((await readIssueRow(trx, id))?.events === 0) await removeIssue(trx, id);
    return undefined;
  };
}

/** The largest first. Since it took its events, a successor may have been deleted or merged. */
async function readHeirs(
  trx: Db,
  { id: ownId, project_id }: Issue,
  successors: Successor[],
): Promise<Heir[]> {
  const heirs: Heir[] = [];
  for (const { id, opened } of successors.toSorted((a, b) => b.events - a.events)) {
    const found = await findIssue(trx, String(id), [project_id]);
    const row = found && found.id !== ownId && (await readIssueRow(trx, found.id));
    if (row) heirs.push({ ...row, opened: opened && row.id === id });
  }
  return heirs;
}

/** An issue that was there before keeps its status, unless someone has since decided about the same bug's minified issue. */
async function inheritStatus(trx: Db, issue: IssueRow, heir: Heir): Promise<void> {
  const inherits = isClosed(heir)
    ? isClosed(issue) && issue.status_at > heir.status_at
    : heir.opened || isClosed(issue) || (heir.status === 'NEW' && heir.id > issue.id);
  const { status, status_at, pr, began_at, first_seen } = issue;
  if (!inherits) return updateIssue(trx, heir.id, { pr: heir.pr ?? pr });

  const began = began_at > first_seen ? Math.max(began_at, heir.began_at) : heir.began_at;
  await updateIssue(trx, heir.id, { status, status_at, began_at: began, pr: pr ?? heir.pr });
  await inheritFix(trx, issue, heir);
}
