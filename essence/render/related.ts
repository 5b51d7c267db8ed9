// Commits, changes and similar issues, screened the same way for every form that shows them.
import type { Change, Commit, IssueFacts, ReleaseChange, SimilarIssue } from '../model/facts.ts';
import type { Essence } from '../model/schema.ts';
import {
  cut,
  cutStart,
  head,
  identifier,
  join,
  oneLine,
  own,
  REDACTED,
  type Safe,
  type Screened,
  timestamp,
} from '../trust/safe.ts';
import type { Screen } from '../trust/screen.ts';

export type ShownCommit = Screened<Essence['suspectCommits'][number]>;
export type ShownChange = Screened<Essence['changeCorrelations'][number]>;
export type ShownSimilar = Screened<Essence['similarIssues'][number]>;

export function shortSha(sha: string): Safe {
  return identifier(sha.slice(0, 7));
}

export function showCommit({ sha, message, author, url }: Commit, screen: Screen): ShownCommit {
  const subject = message.trim().split('\n', 1)[0] ?? '';
  return {
    sha: shortSha(sha),
    message: oneLine(screen.text(subject, 'code', [message]).value),
    author: authenticated(author, screen),
    url: url === null ? null : authenticated(url, screen),
  };
}

/** What a commit changed, in words that claim no more than that. */
export function showReason({ why, table = '', file }: Commit, screen: Screen): Safe | null {
  if (why === 'table')
    return own`changed ${cut(authenticated(table, screen), 60)} in ${cutStart(screen.name('file', file), 80)}`;
  return why ? REASONS[why] : null;
}

const REASONS = {
  'failing line': own`changed the failing line`,
  'same line': own`edited the failing line, and kept its names`,
  "caller's line": own`changed a caller's line`,
  'same file': own`changed the failing file`,
  "caller's file": own`changed a caller's file`,
};

/** A year is enough for a line that is older than one. */
export function showUnchanged({ suspects, unchangedSince, began }: IssueFacts): Safe | null {
  if (unchangedSince === undefined || suspects.length > 0) return null;
  const date = head(timestamp(unchangedSince), began - unchangedSince > YEAR ? 4 : 10);
  return own`the failing line is unchanged since ${date}`;
}

const YEAR = 365 * 86_400_000;

export function showChange(change: Change, began: number, screen: Screen): ShownChange {
  const { kind } = change;
  const at = timestamp(change.at);
  const deltaSeconds = Math.max(0, Math.round((began - change.at) / 1000));
  if ('summary' in change) {
    const reference = change.reference === null ? null : authenticated(change.reference, screen);
    return { kind, summary: authenticated(change.summary, screen), at, deltaSeconds, reference };
  }
  const target =
    change.environment === null ? null : own`to ${screen.name('environment', change.environment)}`;
  const summary = kind === 'deploy' ? join([own`deployed`, target], ' ') : own`first seen`;
  return { kind, summary, at, deltaSeconds, reference: screen.name('release', change.version) };
}

/** Of the deploys and releases before an issue, only its own and one that came after that can explain it. */
export function tellingChanges({ changes, event, firstRelease }: IssueFacts): Change[] {
  const ofReleases = changes.filter((change) => 'version' in change);
  const isOwn = ({ version }: ReleaseChange): boolean => version === (firstRelease?.version ?? event.release);
  const [latest] = ofReleases.toSorted((a, b) => b.at - a.at || Number(isOwn(b)) - Number(isOwn(a)));
  return changes.filter((change) => !('version' in change) || isOwn(change) || change === latest);
}

export function showSimilar(similar: SimilarIssue, screen: Screen): ShownSimilar {
  const { issueId, shortId, title, similarity, matchedBy, status, pr } = similar;
  const shown = title === null ? null : screen.text(title).value;
  return {
    issueId: identifier(issueId),
    // A title that was masked no longer has a title's form.
    title: shown !== null && (shown === title || shown === REDACTED) ? shown : identifier(shortId),
    similarity,
    matchedBy,
    resolvedByPr: status === 'RESOLVED' && pr !== null ? authenticated(pr, screen) : null,
  };
}

function authenticated(text: string, screen: Screen): Safe {
  return oneLine(screen.text(text, 'code').value);
}

/** A release whose name holds a whole commit hash, with that cut to its usual short form. */
export function shortRelease(version: Safe): Safe {
  return version.replace(/\b([\da-f]{7})[\da-f]{25,57}\b/, '$1') as Safe;
}
