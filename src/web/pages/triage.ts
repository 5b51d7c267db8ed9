// Changing the status of issues, and merging them.
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { Status } from '../../../essence/model/terms.ts';
import { findIssue, getIssue, type Issue, shortIdOf } from '../../issues/stored/ids.ts';
import { Problem } from '../../problem.ts';
import { several } from '../parts/forms.tsx';
import { isClosed } from '../parts/triage.tsx';
import { operate, readInput, redirect, type Visit } from '../visit.ts';
import { confirm } from './posting.ts';

const MOST_CHOSEN = 100;

const change = z.object({
  status: z.string().optional(),
  untilEscalating: z.string().optional(),
  pr: z.string().optional(),
  release: z.string().trim().optional(),
  fromPage: z.string().default('/'),
});

/** Each row that was ticked in the list sends its short id and the status that it showed. */
const selection = z.object({
  chosen: several.refine((rows) => rows.length > 0 && rows.length <= MOST_CHOSEN, 'must be 1 to 100 issues'),
});

interface Chosen {
  issue: Issue;
  /** The status that the visitor's page showed. */
  seen: string | undefined;
}

const nameOf = ({ prefix, number }: Issue): string => shortIdOf(prefix, number);

/** The issue that a page showed. Its id may lead to another by now, which the visitor has not seen. */
async function shownAs({ services, request }: Visit, id: string): Promise<Issue> {
  const issue = await getIssue(services.store.db, id, request.grant.within);
  const number = Number(/-(\d+)$/.exec(id)?.[1] ?? issue.number);
  if (number === issue.number) return issue;
  throw new Problem(
    'conflict',
    `Since your page was loaded, ${nameOf({ ...issue, number })} has been merged into ${nameOf(issue)}.`,
  );
}

function readChosen(visit: Visit): Promise<Chosen[]> {
  return Promise.all(
    readInput(visit, selection).chosen.map(async (row) => {
      const [id = '', seen] = row.split(' ');
      return { issue: await shownAs(visit, id), seen };
    }),
  );
}

export async function changeStatus(visit: Visit): Promise<FastifyReply> {
  const { id, seen } = readInput(visit, z.object({ id: z.string(), seen: z.string().optional() }));
  return applyStatus(visit, [{ issue: await shownAs(visit, id), seen }]);
}

export async function changeStatuses(visit: Visit): Promise<FastifyReply> {
  return applyStatus(visit, await readChosen(visit));
}

async function applyStatus(visit: Visit, chosen: Chosen[]): Promise<FastifyReply> {
  const { untilEscalating, pr, release, fromPage, ...sent } = readInput(visit, change);
  // A button sends one field, so those for the next release and for escalating cannot name a status too.
  const { status = untilEscalating ? 'IGNORED' : 'RESOLVED' } = sent;
  const overtaken = chosen.find(
    ({ issue, seen }) => seen !== undefined && wasDecided(seen as Status, issue.status),
  );
  if (overtaken) return redirect(visit, fromPage, { conflict: nameOf(overtaken.issue) });

  const issues = chosen.map(({ issue }) => issue);
  for (const expectedStatus of new Set(issues.map((issue) => issue.status))) {
    const ids = issues.filter((issue) => issue.status === expectedStatus).map(({ id }) => id);
    const fix = status === 'RESOLVED' && { pr, release };
    await operate(visit, 'update_issues', { ids, status, expectedStatus, untilEscalating, ...fix });
  }
  // The list says what has left it.
  const toIssue = fromPage.startsWith('/issues/');
  return redirect(visit, fromPage, { changed: toIssue ? undefined : issues.map(nameOf).join(' ') });
}

/** Whether someone closed or reopened it meanwhile. That a new issue became ongoing is no reason to stop. */
function wasDecided(seen: Status, now: Status): boolean {
  return seen !== now && (isClosed(seen) || isClosed(now));
}

export async function mergeIssue(visit: Visit): Promise<FastifyReply> {
  const { id, into } = readInput(visit, z.object({ id: z.string(), into: z.string().default('') }));
  const source = await shownAs(visit, id);
  const target = await findIssue(visit.services.store.db, into, visit.request.grant.within);
  if (!target)
    throw new Problem(
      'bad_request',
      'There is no such issue to merge into. Type its short id, such as SHOP-7.',
    );
  if (target.id === source.id || target.project_id !== source.project_id)
    throw new Problem('bad_request', 'An issue can only be merged into another one of its project.');
  return merge(visit, [source], target);
}

export async function mergeIssues(visit: Visit): Promise<FastifyReply> {
  const [oldest, ...others] = (await readChosen(visit))
    .map(({ issue }) => issue)
    .sort((a, b) => a.first_seen - b.first_seen);
  if (!oldest || others.length === 0 || others.some(({ project_id }) => project_id !== oldest.project_id))
    throw new Problem('bad_request', 'To merge, tick two or more issues of one project.');
  return merge(visit, others, oldest);
}

async function merge(visit: Visit, sources: Issue[], target: Issue): Promise<FastifyReply> {
  const [name, status] = [nameOf(target), target.status.toLowerCase()];
  const open = sources.filter((source) => !isClosed(source.status)).map(nameOf);
  const closes = open.length > 0 && isClosed(target.status);
  const answer = confirm(visit, {
    title: `Merge ${sources.map(nameOf).join(', ')} into ${name}?`,
    consequences: [
      `All events move to ${name}, and new ones will go there too. This cannot be undone.`,
      closes
        ? `${name} is ${status}, so this closes what is still open (${open.join(', ')}), unless you reopen it.`
        : `${name} stays ${status}.`,
    ],
    // The answers differ, so that the question is asked again if a status changes meanwhile.
    answers: closes
      ? { reopen: 'Merge and reopen', close: `Merge and leave it ${status}` }
      : { merge: 'Merge for good' },
  });
  if (answer === 'reopen') await operate(visit, 'update_issues', { ids: [target.id], status: 'ONGOING' });
  for (const { id } of sources) await operate(visit, 'merge_issue', { issueId: id, into: target.id });
  return redirect(visit, `/issues/${name}`);
}
