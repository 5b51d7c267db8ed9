import { allows } from '../../../api/scopes.ts';
import { identifier, join, own } from '../../../essence/trust/safe.ts';
import { requestMerge } from '../../issues/moving/merge.ts';
import { readDetail } from '../../issues/reading/issue.ts';
import { changeStatus } from '../../issues/status/change.ts';
import { NEXT } from '../../issues/stored/fix.ts';
import { bearerOf } from '../../issues/stored/history.ts';
import { findIssue, getIssue, type Issue, shortIdOf } from '../../issues/stored/ids.ts';
import { addNote } from '../../issues/stored/notes.ts';
import { vouch, withdrawVouch } from '../../issues/stored/vouches.ts';
import { awaitJob, isJob, runJob } from '../../jobs/queue.ts';
import { Problem } from '../../problem.ts';
import { refuseStrict } from '../../projects/tokens.ts';
import type { Caller, Handlers } from './handler.ts';
import { draftNote } from './notes.ts';

const named = ({ store, view }: Caller, issueId: string) => getIssue(store.db, issueId, view.within);

const namesOf = (issue: Issue) => ({
  issueId: own`${issue.id}`,
  shortId: shortIdOf(issue.prefix, issue.number),
});

/** A token that may only triage learns nothing of the issue. */
async function shown({ store, view, grant }: Caller, issue: Issue) {
  if (!allows(grant, 'read')) return undefined;
  const { hourly: _, environments: __, ...detail } = await readDetail(store.db, view, issue);
  return detail;
}

export const triageHandlers = {
  async update_issue({ issueId, format, note, status, ...change }, caller) {
    if (!status && (!note || change.pr || change.release))
      throw new Problem('bad_request', 'status is required, unless you pass only a note.');
    const before = await named(caller, issueId);
    const { id, project_id } = before;
    const drafted = note && (await draftNote(caller, before, note));
    await caller.store.write([project_id], async (trx) => {
      if (status) await changeStatus(trx, id, { ...change, status, by: bearerOf(caller.grant) });
      if (drafted) await addNote(trx, drafted);
    });
    caller.wake();
    const issue = await named(caller, String(id));
    const detail = await shown(caller, issue);
    if (format !== 'text') return detail ?? { ...namesOf(issue), status };
    if (!status) return own`The note is on ${namesOf(issue).shortId}.`;

    const { release, verdict } = (status === 'RESOLVED' && detail?.fix) || {};
    const where = release === NEXT ? own`the next release` : release;
    const fix = where && verdict && own` in ${where}, ${verdict}`;
    return join([own`${namesOf(issue).shortId} is ${status}`, fix, own`.`], '');
  },

  async update_issues({ ids, ...change }, caller) {
    const issues = new Map<number, Issue>();
    for (const [index, id] of ids.entries()) {
      const issue = await findIssue(caller.store.db, id, caller.view.within);
      if (!issue) throw new Problem('not_found', `ids.${index} is no issue, so nothing was changed.`);
      issues.set(issue.id, issue);
    }
    await caller.store.write(
      [...issues.values()].map(({ project_id }) => project_id),
      async (trx) => {
        const timelines = new Map();
        for (const id of issues.keys())
          await changeStatus(trx, id, { ...change, by: bearerOf(caller.grant) }, timelines);
      },
    );
    caller.wake();
    return { issues: [...issues.values()].map((issue) => ({ ...namesOf(issue), status: change.status })) };
  },

  async merge_issue({ issueId, into }, caller) {
    const [source, target] = [await named(caller, issueId), await named(caller, into)];
    // The old id of an issue that is merged already leads to the same issue too, and that is only a repeat.
    const isOwn = (id: string): boolean =>
      /\d+$/.exec(id)?.[0] === String(id.includes('-') ? source.number : source.id);
    if (source.id === target.id && isOwn(issueId) && isOwn(into))
      throw new Problem('bad_request', 'An issue cannot be merged into itself.');

    await requestMerge(caller, source, target, bearerOf(caller.grant));
    const merged = await named(caller, into);
    await awaitJob(caller, isJob('analyse', merged.project_id, merged.id), caller.store.timings.commit);
    return (await shown(caller, await named(caller, into))) ?? namesOf(merged);
  },

  async delete_issue({ issueId }, caller) {
    const { id, project_id } = await named(caller, issueId);
    await runJob(caller, 'delete-issue', project_id, id);
  },

  async vouch({ issueId, eventId }, { store: { db }, grant }) {
    refuseStrict(grant, 'vouch for an event');
    const issue = await getIssue(db, issueId, grant.within);
    return { issueId: own`${issue.id}`, eventId: identifier(await vouch(db, issue, eventId)) };
  },

  async withdraw_vouch({ issueId, eventId }, { store: { db }, grant }) {
    await withdrawVouch(db, await getIssue(db, issueId, grant.within), eventId);
  },
} satisfies Handlers;
