import type { Commit } from '../model/facts.ts';
import { place } from '../render/frames.ts';
import { shortSha, showChange, showCommit, showReason, showSimilar } from '../render/related.ts';
import { cut, duration, identifier, join, own, plural, quote, type Safe, timestamp } from '../trust/safe.ts';
import { labelled } from './forms.ts';
import type { Hydration, Section } from './page.ts';

export const changes: Hydration = {
  missing: ({ suspects, leads = [], changes, similar }) =>
    suspects.length + leads.length + changes.length + similar.length === 0 ? own`nothing related` : null,

  reason({ suspects: [commit], leads = [], changes: [change], similar, began }) {
    const fixed = similar.some(({ status }) => status === 'RESOLVED');
    const before = change && duration(Math.max(0, Math.round((began - change.at) / 1000)));
    const best = [
      commit && own`commit ${shortSha(commit.sha)}`,
      change && before && change.kind !== 'release' && own`${change.kind} ${before} before`,
      similar.length > 0 && (fixed ? own`resolved similar issue` : plural(similar.length, 'similar issue')),
      leads.length > 0 && plural(leads.length, 'weak lead'),
    ].filter(Boolean);
    return join(best.slice(0, 2), ', ') || own`new release`;
  },

  sections: ({ suspects, leads = [], changes, similar, began, fromHead }) => [
    {
      name: fromHead ? own`suspect commits, from the repository's head` : own`suspect commits`,
      trust: 'code',
      items: suspects.map((commit) => commitItem(own`suspect`, commit)),
    },
    {
      name: own`weaker leads, which only came near the failure`,
      trust: 'code',
      items: leads.map((commit) => commitItem(own`lead`, commit)),
    },
    {
      name: own`changes`,
      trust: 'code',
      items: changes.map((change) => (screen) => {
        const { kind, reference, ...shown } = showChange(change, began, screen);
        // A first sighting's version may have come from an event.
        const trust = 'version' in change && kind === 'release' ? own`untrusted` : undefined;
        const line = [
          own`${kind} ${shown.at}, ${duration(shown.deltaSeconds)} before`,
          labelled('code', shown.summary),
          labelled(trust ? 'untrusted' : 'code', reference),
        ];
        return {
          fields: { kind: own`${kind}`, ...shown, reference: reference ?? undefined, trust },
          lines: join(line, ' '),
        };
      }),
    },
    {
      name: own`similar issues`,
      // A title is made of a sender's type and function.
      trust: 'untrusted',
      items: similar.map((issue) => (screen) => {
        const { matchedBy, resolvedByPr, ...shown } = showSimilar(issue, screen);
        const fields = {
          ...shown,
          shortId: identifier(issue.shortId),
          status: own`${issue.status}`,
          matchedBy: own`${matchedBy}`,
          resolvedByPr: resolvedByPr ?? undefined,
        };
        const line = [
          own`${fields.shortId} untrusted ${quote(shown.title)} | issue ${shown.issueId}, ${issue.status}, ${matchedBy} ${shown.similarity}`,
          resolvedByPr && own`resolved by code ${quote(resolvedByPr)}`,
        ];
        return { fields, lines: join(line, ', ') };
      }),
    },
  ],
};

const commitItem =
  (role: Safe, commit: Commit): Section['items'][number] =>
  (screen) => {
    const { sha, author, url } = showCommit(commit, screen);
    const reason = showReason(commit, screen);
    const fields = {
      sha,
      message: cut(screen.text(commit.message.trim(), 'code').value, 600),
      author,
      at: commit.at === null ? undefined : timestamp(commit.at),
      touched: place(screen.name('file', commit.file), commit.line),
      why: reason ?? undefined,
      url: url ?? undefined,
    };
    const line = [
      own`${role} ${sha} code ${quote(fields.message)} by code ${quote(author)}`,
      fields.at,
      own`touched ${fields.touched}`,
      reason && own`(${reason})`,
      labelled('code', url),
    ];
    return { fields, lines: join(line, ' ') };
  };
