import type { IssueFacts, SimilarIssue } from '../../../essence/model/facts.ts';
import { place } from '../../../essence/render/frames.ts';
import {
  type ShownSimilar,
  showChange,
  showCommit,
  showReason,
  showSimilar,
  showUnchanged,
} from '../../../essence/render/related.ts';
import { duration } from '../../../essence/trust/safe.ts';
import type { Screen } from '../../../essence/trust/screen.ts';
import { OutsideLink, StatusLabel, TrustLabel } from '../parts/labels.tsx';
import { useViewer } from '../parts/layout.tsx';

/** Suspect commits, and what changed shortly before the issue began. */
export function changes(facts: IssueFacts, screen: Screen) {
  const { suspects, leads = [], changes, began, fromHead } = facts;
  const unchanged = showUnchanged(facts);
  if (suspects.length + leads.length + changes.length === 0 && !unchanged) return null;
  return (
    <ul class="leads">
      {unchanged && <li class="aside">There is no suspect, and {unchanged}.</li>}
      {[...suspects, ...leads].map((commit) => {
        const { sha, message, author, url } = showCommit(commit, screen);
        return (
          <li>
            <span class="chip">{suspects.includes(commit) ? 'commit' : 'weak lead'}</span>
            <p>
              {message}
              <small>
                <OutsideLink url={url}>{sha}</OutsideLink> by {author}, in{' '}
                {place(screen.name('file', commit.file), commit.line)}
                {commit.why && ` (${showReason(commit, screen)})`}
              </small>
            </p>
            <TrustLabel trust="code" />
          </li>
        );
      })}
      {fromHead && (
        <li class="aside">The release's commit is unknown, so this comes from the checkout's head.</li>
      )}
      {changes.map((change) => {
        const { kind, summary, reference, deltaSeconds } = showChange(change, began, screen);
        const ofRelease = 'version' in change;
        return (
          <li>
            <span class="chip">{kind}</span>
            <p>
              {ofRelease ? `${reference} ${summary}` : summary}
              <small>
                {duration(deltaSeconds)} before the issue began{!ofRelease && reference && `, ${reference}`}
              </small>
            </p>
            {/* A first sighting's version may have come from an event. */}
            <TrustLabel trust={ofRelease && kind === 'release' ? 'untrusted' : 'code'} />
          </li>
        );
      })}
    </ul>
  );
}

export function similar(facts: IssueFacts, screen: Screen) {
  if (facts.similar.length === 0) return null;
  return (
    <ul class="leads">
      {facts.similar.map((issue) => (
        <Similar {...issue} {...showSimilar(issue, screen)} />
      ))}
    </ul>
  );
}

function Similar({
  shortId,
  status,
  title,
  similarity,
  matchedBy,
  resolvedByPr,
}: ShownSimilar & Pick<SimilarIssue, 'shortId' | 'status'>) {
  const { to } = useViewer();
  return (
    <li>
      <span class="chip">{Math.round(similarity * 100)}%</span>
      <p>
        <a href={to(`/issues/${shortId}`)}>{title}</a>
        <small>
          {shortId}, matched by {matchedBy}
          {resolvedByPr && [', fixed by ', <OutsideLink url={resolvedByPr}>{resolvedByPr}</OutsideLink>]}
        </small>
      </p>
      <StatusLabel status={status} />
    </li>
  );
}
