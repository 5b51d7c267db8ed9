import { place } from '../render/frames.ts';
import { shortSha, showChange, showCommit, showSimilar } from '../render/related.ts';
import { cut, duration, identifier, join, own, plural, timestamp } from '../trust/safe.ts';
import type { Hydration } from './page.ts';

export const changes: Hydration = {
  missing: ({ suspects, changes, similar }) =>
    suspects.length + changes.length + similar.length === 0 ? own`nothing related` : null,

  reason({ suspects: [commit], changes: [change], similar, began }) {
    const fixed = similar.some(({ status }) => status === 'RESOLVED');
    const before = change && duration(Math.max(0, Math.round((began - change.at) / 1000)));
    const leads = [
      commit && own`commit ${shortSha(commit.sha)}`,
      change && before && change.kind !== 'release' && own`${change.kind} ${before} before`,
      similar.length > 0 && (fixed ? own`resolved similar issue` : plural(similar.length, 'similar issue')),
    ].filter(Boolean);
    return join(leads.slice(0, 2), ', ') || own`new release`;
  },

  sections: ({ suspects, changes, similar, began }) => [
    {
      name: own`suspect commits`,
      trust: 'code',
      items: suspects.map((commit) => (screen) => {
        const { sha, author, url } = showCommit(commit, screen);
        return {
          sha,
          message: cut(screen.text(commit.message.trim(), 'code').value, 600),
          author,
          at: commit.at === null ? undefined : timestamp(commit.at),
          touched: place(screen.name('file', commit.file), commit.line),
          url: url ?? undefined,
        };
      }),
    },
    {
      name: own`changes`,
      trust: 'code',
      items: changes.map((change) => (screen) => {
        const { kind, reference, ...shown } = showChange(change, began, screen);
        // A first sighting's version may have come from an event.
        const trust = 'version' in change && kind === 'release' ? own`untrusted` : undefined;
        return { kind: own`${kind}`, ...shown, reference: reference ?? undefined, trust };
      }),
    },
    {
      name: own`similar issues`,
      trust: 'trusted',
      items: similar.map((issue) => (screen) => {
        const { matchedBy, resolvedByPr, ...shown } = showSimilar(issue, screen);
        return {
          ...shown,
          shortId: identifier(issue.shortId),
          status: own`${issue.status}`,
          matchedBy: own`${matchedBy}`,
          resolvedByPr: resolvedByPr ?? undefined,
        };
      }),
    },
  ],
};
