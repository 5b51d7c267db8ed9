// Commits, changes and similar issues, screened the same way for every form that shows them.
import type { Change, Commit, SimilarIssue } from '../model/facts.ts';
import type { Essence } from '../model/schema.ts';
import {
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
