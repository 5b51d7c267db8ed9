// Finds or opens the issue of each event, and lets it take the pin where it may. It counts nothing.

import type { Db } from '../../store/dialect.ts';
import type { Announcement } from '../../store/schema.ts';
import { openMatcher } from '../grouping/match.ts';
import type { IssueRow } from '../stored/ids.ts';
import { keepWaits } from '../stored/waits.ts';
import { insertIssue } from '../stored/write.ts';
import type { Occurrence } from './occurrence.ts';
import type { Pin, PinRules } from './pin.ts';
import { movePin, savePinned } from './pin.ts';

/** An issue, and the events of a batch that belong to it. */
export interface Assigned {
  issue: IssueRow;
  occurrences: Occurrence[];
  /** Whether it began with this batch. */
  opened: boolean;
  /** Whether one of them became its pinned event. */
  repinned: boolean;
}

/** In order, so that an event can join an issue that an earlier one opened. `trx` must hold the project's lock. */
export async function assignIssues(
  trx: Db,
  projectId: number,
  occurrences: Occurrence[],
  rules: PinRules,
  announce: Announcement | null = null,
): Promise<Assigned[]> {
  const matcher = await openMatcher(
    trx,
    projectId,
    occurrences.map(({ keys }) => keys),
  );
  const assigned = new Map<number, Assigned>();
  const pins = new Map<IssueRow, [Pin, Occurrence]>();

  for (const occurrence of occurrences) {
    const id = matcher.find(occurrence.keys);
    const existing = id === undefined ? undefined : (assigned.get(id)?.issue ?? (await matcher.read(id)));
    const issue = existing ?? (await openIssue(trx, projectId, occurrence, rules, announce));
    const entry = assigned.get(issue.id) ?? {
      issue,
      occurrences: [],
      opened: !existing,
      repinned: !existing,
    };
    assigned.set(issue.id, entry);
    entry.occurrences.push(occurrence);
    matcher.learn(occurrence.keys, issue.id);

    // A resolved issue keeps its pin until the review finds that an event reopens it.
    const pin =
      existing &&
      issue.status !== 'RESOLVED' &&
      (await rules.replacing(pins.get(issue)?.[0] ?? issue, occurrence));
    if (!pin) continue;
    pins.set(issue, [pin, occurrence]);
    entry.repinned = true;
  }

  await matcher.save();
  for (const [issue, [pin, occurrence]] of pins) await movePin(trx, issue, pin, occurrence);
  await keepWaits(
    trx,
    projectId,
    [...assigned.values()].flatMap(({ issue, occurrences }) =>
      occurrences.map(({ awaited }) => ({ issueId: issue.id, awaited })),
    ),
  );
  return [...assigned.values()];
}

async function openIssue(
  trx: Db,
  projectId: number,
  first: Occurrence,
  rules: PinRules,
  announce: Announcement | null,
): Promise<IssueRow> {
  const { at, release } = first.event;
  const issue = await insertIssue(trx, {
    ...rules.pinOf(first),
    project_id: projectId,
    status_at: Date.now(),
    announce,
    began_at: at,
    first_seen: at,
    last_seen: at,
    events: 0,
    users: 0,
    actionability: 0,
    first_release: release,
  });
  await savePinned(trx, issue, first);
  return issue;
}
