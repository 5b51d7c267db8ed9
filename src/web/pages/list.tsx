import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { Input } from '../../../api/index.ts';
import { listIssues } from '../../../api/operations/issues.ts';
import { readHours } from '../../issues/reading/issue.ts';
import { findIssue, shortIdOf } from '../../issues/stored/ids.ts';
import type { View } from '../../issues/view.ts';
import { Problem } from '../../problem.ts';
import { getProject, listProjects } from '../../projects/projects.ts';
import type { Db } from '../../store/store.ts';
import { HOUR } from '../../time.ts';
import { bucket, periodUpTo } from '../parts/bars.tsx';
import { type Choices, Filters, Views } from '../parts/filters.tsx';
import { count, IssueLink, Notice } from '../parts/labels.tsx';
import { sendPage, useViewer } from '../parts/layout.tsx';
import { cursorsOf, Paging, pageAt } from '../parts/paging.tsx';
import { searchInput } from '../parts/pasted-stack.ts';
import { Row } from '../parts/row.tsx';
import { Conflict, Triage, TriageSeveral } from '../parts/triage.tsx';
import { facetValues, hasIssues } from '../queries.ts';
import { href, operate, readInput, redirect, type Visit, viewFor } from '../visit.ts';
import { describeFault } from './fault.tsx';
import { showSetup } from './setup.tsx';

const filterInput = listIssues.input.omit({ format: true }).extend({ query: searchInput });
/** The short ids of the issues that the last form changed, or the one that stopped it. */
const outcomeInput = z.object({ changed: z.string().optional(), conflict: z.string().optional() });
const PAGE_LENGTH = 20;

export async function showList(visit: Visit): Promise<FastifyReply> {
  const { services, request } = visit;
  const { db } = services.store;
  const view = viewFor(visit);
  if (request.routeOptions.url === '/' && !(await hasIssues(db, view.within))) return showSetup(visit);

  const filter = readInput(visit, filterInput);
  const { limit = PAGE_LENGTH } = filter;
  const { issues, nextCursor, total, notice } = await search(visit, { ...filter, limit });
  const cursors = cursorsOf(visit);
  if (issues.length === 0 && cursors.length > 0)
    return redirect(visit, request.url, pageAt(cursors.slice(0, -1)));

  const period = periodUpTo(Date.now(), HOUR, 24);
  const hours = await readHours(
    db,
    issues.map(({ issueId }) => Number(issueId)),
    period.from,
  );
  const { query, status, environment, release, firstRelease, since } = filter;
  const narrowed = [query, status, environment, release, firstRelease, since].some(Boolean);

  return sendPage(
    visit,
    {
      title: 'Issues',
      section: 'Issues',
      skips: nextCursor || cursors[0] ? { pages: 'the other pages' } : {},
    },
    <div class="list">
      <header>
        <h1>
          Issues <span class="total">{count(total)}</span>
        </h1>
        <Views filter={filter} />
      </header>
      <Filters filter={filter} choices={await readChoices(db, view, filter.project)} />
      <Notice text={notice} />
      {await outcome(visit)}
      <TriageSeveral />
      <div class="card">
        {issues.length === 0 ? (
          <div class="empty">
            <h2>{narrowed ? 'No issue matches' : 'No open issues'}</h2>
            <p>
              {narrowed ? 'Try fewer words, or another status.' : 'New errors show up here as they arrive.'}
            </p>
            <a class="button" href={href(services, '/issues', { status: 'ALL' })}>
              Show all issues
            </a>
          </div>
        ) : (
          <>
            <Heads />
            <ol>
              {issues.map((issue) => {
                const own = hours.filter(({ issue_id }) => String(issue_id) === issue.issueId);
                return <Row issue={issue} buckets={bucket(own, period)} period={period} />;
              })}
            </ol>
          </>
        )}
      </div>
      <Paging visit={visit} next={nextCursor}>
        <p class="keys">
          <kbd>j</kbd> <kbd>k</kbd> move <kbd>x</kbd> select <kbd>Enter</kbd> open <kbd>/</kbd> search
        </p>
        {total > limit && (
          <small>
            Page {cursors.length + 1} of {count(Math.max(cursors.length + 1, Math.ceil(total / limit)))}
          </small>
        )}
      </Paging>
    </div>,
  );
}

/** A mistake in what was typed, such as `project:shpo`, is said beside the field. */
async function search(visit: Visit, filter: Input<'list_issues'>) {
  try {
    return await operate(visit, 'list_issues', filter);
  } catch (error) {
    if (!filter.query || !(error instanceof Problem && error.code === 'not_found')) throw error;
    return { issues: [], nextCursor: null, total: 0, notice: describeFault(visit, error).message };
  }
}

function Heads() {
  return (
    <div class="row heads">
      <span class="about">
        {useViewer().may('triage') && (
          <input type="checkbox" data-select-all aria-label="Select all" autocomplete="off" />
        )}
        Issue
      </span>
      {['Last 24 hours', 'Events', 'Users', 'Last seen'].map((head) => (
        <span aria-hidden="true">{head}</span>
      ))}
    </div>
  );
}

/** Senders name environments and releases, so only names that pass the screen unchanged are offered. */
async function readChoices(db: Db, view: View, slug: string | undefined): Promise<Choices> {
  const within = slug === undefined ? view.within : [(await getProject(db, slug, view.within)).id];
  async function offered(kind: 'environment' | 'release'): Promise<string[]> {
    const names = new Set<string>();
    for (const { project_id, value } of await facetValues(db, kind, within))
      if ((await view.screen(project_id)).name(kind, value) === value) names.add(value);
    return [...names];
  }
  return {
    project: (await listProjects(db, view.within)).map(({ slug }) => slug),
    environment: await offered('environment'),
    release: await offered('release'),
  };
}

/** What came of the last form, since a changed issue may have left the list. */
async function outcome(visit: Visit) {
  const { services, request } = visit;
  const { changed, conflict } = readInput(visit, outcomeInput);
  const [first, ...more] = (conflict ?? changed)?.split(' ') ?? [];
  const found = first && (await findIssue(services.store.db, first, request.grant.within));
  if (!found) return null;
  const issue = { shortId: shortIdOf(found.prefix, found.number), status: found.status };
  if (conflict) return <Conflict issue={issue} floating />;
  return (
    <div class="notice toast" role="status">
      <p>
        <IssueLink shortId={issue.shortId} /> {more.length > 0 ? `and ${more.length} more are` : 'is'}{' '}
        {issue.status.toLowerCase()}.
      </p>
      {more.length === 0 && issue.status !== 'ONGOING' && <Triage issue={issue} full />}
    </div>
  );
}
