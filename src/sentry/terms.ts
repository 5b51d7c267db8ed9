// What Sentry says beside a closed issue's status: which release or commit fixes it, or for how long it is archived.

import type { StatusChange } from '../issues/status/change.ts';
import { NEXT } from '../issues/stored/fix.ts';
import { type Bridge, readIssue, type SentryIssue } from './issues.ts';

export type Terms = Pick<StatusChange, 'release' | 'after' | 'untilEscalating'>;

interface Stated extends Terms {
  /** The release is only a commit, which no release of Sentry's carries yet. */
  byCommit?: true;
}

function statedBy({ status, substatus, statusDetails = {} }: SentryIssue): Stated {
  const { inRelease, inNextRelease, inCommit } = statusDetails;
  if (status === 'ignored' && substatus === 'archived_until_escalating') return { untilEscalating: true };
  if (status !== 'resolved') return {};
  if (inNextRelease) return { release: NEXT };
  if (inRelease) return { release: inRelease };
  return inCommit ? { release: inCommit.id ?? inCommit.commit ?? NEXT, byCommit: true } : {};
}

/** For `sentry_issues`, where a difference shows that they were changed in Sentry. */
export function packTerms(issue: SentryIssue): string {
  const stated = statedBy(issue);
  return Object.keys(stated).length === 0 ? '' : JSON.stringify(stated);
}

export function unpackTerms(packed: string): Stated {
  return packed ? (JSON.parse(packed) as Stated) : {};
}

/**
 * Where versions are semantic, Sentry states "in the next release" as in the release that has the bug. Only the
 * issue's activity tells the two apart, which takes a request.
 */
export async function readTerms(bridge: Bridge, issue: SentryIssue): Promise<Terms> {
  const { release, untilEscalating } = statedBy(issue);
  if (!release || !issue.statusDetails?.inRelease) return { release, untilEscalating };
  const activity = issue.activity ?? (await readIssue(bridge, issue.id))?.activity;
  const after = activity?.find(({ type }) => type.startsWith('set_resolved'))?.data?.current_release_version;
  return after ? { release: NEXT, after } : { release };
}
