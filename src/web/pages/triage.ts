// Changing the status of issues, and merging them.
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { Status } from '../../../essence/model/terms.ts';
import { getIssue, type Issue, shortIdOf } from '../../issues/stored/ids.ts';
import { Problem } from '../../problem.ts';
import { several } from '../parts/forms.tsx';
import { isClosed } from '../parts/triage.tsx';
import { operate, readInput, redirect, type Visit } from '../visit.ts';

const MOST_CHOSEN = 100;

const change = z.object({
  status: z.string(),
  pr: z.string().optional(),
  release: z.string().trim().optional(),
});
const back = z.string().default('/');

/** Each row that was ticked in the list sends its short id and the status that it showed. */
const selection = z.object({
  back,
  chosen: several.refine((rows) => rows.length > 0 && rows.length <= MOST_CHOSEN, 'must be 1 to 100 issues'),
});

interface Chosen {
  issue: Issue;
  /** The status that the visitor's page showed. */
  seen: string | undefined;
}

const named = ({ services, request }: Visit, id: string) =>
  getIssue(services.store.db, id, request.grant.within);
const nameOf = ({ prefix, number }: Issue): string => shortIdOf(prefix, number);

function readChosen(visit: Visit): Promise<Chosen[]> {
  return Promise.all(
    readInput(visit, selection).chosen.map(async (row) => {
      const [id = '', seen] = row.split(' ');
      return { issue: await named(visit, id), seen };
    }),
  );
}

export async function changeStatus(visit: Visit): Promise<FastifyReply> {
  const { id, seen } = readInput(visit, z.object({ id: z.string(), seen: z.string().optional() }));
  return applyStatus(visit, [{ issue: await named(visit, id), seen }]);
}

export async function changeStatuses(visit: Visit): Promise<FastifyReply> {
  return applyStatus(visit, await readChosen(visit));
}

async function applyStatus(visit: Visit, chosen: Chosen[]): Promise<FastifyReply> {
  const { status, pr, release, back: page } = readInput(visit, change.extend({ back }));
  const overtaken = chosen.find(
    ({ issue, seen }) => seen !== undefined && wasDecided(seen as Status, issue.status),
  );
  if (overtaken) return redirect(visit, page, { changed: undefined, conflict: nameOf(overtaken.issue) });

  const issues = chosen.map(({ issue }) => issue);
  for (const expectedStatus of new Set(issues.map((issue) => issue.status))) {
    const ids = issues.filter((issue) => issue.status === expectedStatus).map(({ id }) => id);
    const fix = status === 'RESOLVED' && { pr, release };
    await operate(visit, 'update_issues', { ids, status, expectedStatus, ...fix });
  }
  // The list says what has left it.
  const toIssue = page.startsWith('/issues/');
  return redirect(visit, page, {
    conflict: undefined,
    changed: toIssue ? undefined : issues.map(nameOf).join(' '),
  });
}

/** Whether someone closed or reopened it meanwhile. That a new issue became ongoing is no reason to stop. */
function wasDecided(seen: Status, now: Status): boolean {
  return seen !== now && (isClosed(seen) || isClosed(now));
}

export async function mergeIssue(visit: Visit): Promise<FastifyReply> {
  const { id, into } = readInput(visit, z.object({ id: z.string(), into: z.string() }));
  // A mistyped id belongs back in the form, not on an error page.
  await named(visit, id);
  const target = await named(visit, into).catch(() => {
    throw new Problem(
      'bad_request',
      'There is no such issue to merge into. Type its short id, such as SHOP-7.',
    );
  });
  await operate(visit, 'merge_issue', { issueId: id, into });
  return redirect(visit, `/issues/${nameOf(target)}`);
}

export async function mergeIssues(visit: Visit): Promise<FastifyReply> {
  const [oldest, ...others] = (await readChosen(visit))
    .map(({ issue }) => issue)
    .sort((a, b) => a.first_seen - b.first_seen);
  if (!oldest || others.length === 0 || others.some(({ project_id }) => project_id !== oldest.project_id))
    throw new Problem('bad_request', 'To merge, tick two or more issues of one project.');
  for (const { id } of others) await operate(visit, 'merge_issue', { issueId: id, into: oldest.id });
  return redirect(visit, `/issues/${nameOf(oldest)}`);
}
