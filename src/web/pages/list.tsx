import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { IssueSummary } from '../../../api/issues.ts';
import { listIssues as listOperation } from '../../../api/operations/list-issues.ts';
import type { Screened } from '../../../essence/index.ts';
import { findIssue } from '../../issues/ids.ts';
import { readHours } from '../../issues/read/issue.ts';
import { summarize } from '../../issues/read/list.ts';
import type { View } from '../../issues/read/view.ts';
import { getProject, listProjects } from '../../projects/projects.ts';
import type { Db } from '../../store/store.ts';
import { HOUR } from '../../time.ts';
import { Bars, bucket, type Period, periodUpTo } from '../parts/bars.tsx';
import { Triage } from '../parts/controls.tsx';
import { type Choices, Filters, Views } from '../parts/filters.tsx';
import { Ago, count, StatusLabel, Text } from '../parts/labels.tsx';
import { sendPage, useViewer } from '../parts/layout.tsx';
import { facetValues, hasIssues } from '../queries.ts';
import { href, operate, type Query, readInput, redirect, type Visit, viewFor } from '../visit.ts';
import { showSetup } from './setup.tsx';

const input = listOperation.input.omit({ format: true }).extend({
  /** The cursors of the pages between the first and this one. */
  trail: z.string().optional(),
  changed: z.string().optional(),
});
const SPARKLINE_HEIGHT = 26;

export async function showList(visit: Visit): Promise<FastifyReply> {
  const { services, request } = visit;
  const { db } = services.store;
  const view = viewFor(visit);
  const { within } = view;
  if (request.routeOptions.url === '/' && !(await hasIssues(db, within))) return showSetup(visit);

  const now = Date.now();
  const { changed: changedId, trail, ...filter } = readInput(visit, input);
  const { issues, nextCursor } = await operate(visit, 'list_issues', filter);
  const cursors = [...(trail?.split(' ') ?? []), ...(filter.cursor ? [filter.cursor] : [])];
  const previous = pageAt(cursors.slice(0, -1));
  if (issues.length === 0 && filter.cursor) return redirect(visit, request.url, previous);

  const period = periodUpTo(now, HOUR, 24);
  const hours = await readHours(
    db,
    issues.map(({ issueId }) => Number(issueId)),
    period.from,
  );
  const changed = changedId && (await findIssue(db, changedId, within));
  const here = (query: Query): string => href(services, request.url, { changed: undefined, ...query });
  const narrowed = [filter.query, filter.status, filter.environment, filter.release, filter.since].some(
    Boolean,
  );

  return sendPage(
    visit,
    { title: 'Issues', section: 'Issues' },
    <div class="list">
      <header>
        <h1>Issues</h1>
        <Views filter={filter} />
      </header>
      <Filters filter={filter} choices={await readChoices(db, view, filter.project)} />
      {changed && <Changed issue={await summarize(view, changed)} back={request.url} />}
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
            <div class="row heads" aria-hidden="true">
              {['Issue', 'Last 24 hours', 'Events', 'Users', 'Last seen'].map((head) => (
                <span>{head}</span>
              ))}
            </div>
            <ol>
              {issues.map((issue) => {
                const own = hours.filter(({ issue_id }) => String(issue_id) === issue.issueId);
                return <Row issue={issue} buckets={bucket(own, period)} period={period} back={request.url} />;
              })}
            </ol>
          </>
        )}
      </div>
      <nav class="paging" aria-label="Pages">
        <p class="keys">
          <kbd>j</kbd> <kbd>k</kbd> move <kbd>Enter</kbd> open <kbd>/</kbd> search
        </p>
        {cursors.length > 1 && (
          <a class="button" href={here(pageAt([]))}>
            First page
          </a>
        )}
        {filter.cursor && (
          <a class="button" rel="prev" href={here(previous)}>
            Previous page
          </a>
        )}
        {nextCursor && (
          <a class="button" rel="next" href={here(pageAt([...cursors, nextCursor]))}>
            Next page
          </a>
        )}
      </nav>
    </div>,
  );
}

/** The parameters of the page that these cursors lead to, one after the other. */
function pageAt(cursors: string[]): Query {
  return { cursor: cursors.at(-1), trail: cursors.slice(0, -1).join(' ') || undefined };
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

function Changed({ issue, back }: { issue: IssueSummary; back: string }) {
  const { to } = useViewer();
  return (
    <div class="notice toast" role="status">
      <p>
        <a href={to(`/issues/${issue.shortId}`)}>{issue.shortId}</a> is {issue.status.toLowerCase()}.
      </p>
      {issue.status !== 'ONGOING' && <Triage issue={issue} back={back} full />}
    </div>
  );
}

function Row({
  issue,
  buckets,
  period,
  back,
}: {
  issue: Screened<IssueSummary>;
  buckets: number[];
  period: Period;
  back: string;
}) {
  const { to } = useViewer();
  const { shortId, exceptionValue: message } = issue;
  return (
    <li class={`row level-${issue.level}`}>
      <div class="about">
        <a class="title" href={to(`/issues/${shortId}`)}>
          {issue.title}
        </a>
        {message && (
          <p class="message" title={message.trust}>
            <Text {...message} />
          </p>
        )}
        <p class="meta">
          <StatusLabel status={issue.status} />
          <span>{shortId}</span>
          <span>{issue.level}</span>
          {issue.culprit && <span class="culprit">{issue.culprit}</span>}
        </p>
      </div>
      <svg
        class="sparkline"
        height={SPARKLINE_HEIGHT}
        role="img"
        aria-label={`${buckets.reduce((sum, events) => sum + events)} events in the last 24 hours`}
      >
        <Bars buckets={buckets} period={period} height={SPARKLINE_HEIGHT} />
      </svg>
      <span class="figure">
        {count(issue.events)} <small>{issue.events === 1 ? 'event' : 'events'}</small>
      </span>
      <span class="figure">
        {count(issue.usersAffected)} <small>{issue.usersAffected === 1 ? 'user' : 'users'}</small>
      </span>
      <Ago time={Date.parse(issue.lastSeen)} />
      <Triage issue={issue} back={back} />
    </li>
  );
}
