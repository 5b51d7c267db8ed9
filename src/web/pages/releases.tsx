import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { healthPhrase } from '../../../essence/render/health.ts';
import { shortRelease } from '../../../essence/render/related.ts';
import { Table } from '../parts/card.tsx';
import { Ago, count, IssueLink } from '../parts/labels.tsx';
import { sendPage } from '../parts/layout.tsx';
import { Paging } from '../parts/paging.tsx';
import { ProjectPicker } from '../parts/project-picker.tsx';
import { href, operate, readInput, type Visit } from '../visit.ts';

const input = z.object({ project: z.string().toLowerCase().optional(), cursor: z.string().optional() });

export async function showReleases(visit: Visit): Promise<FastifyReply> {
  const filter = readInput(visit, input);
  const { projects } = await operate(visit, 'list_projects');
  const { releases, nextCursor } = await operate(visit, 'list_releases', { ...filter, limit: 25 });

  const search = (project: string, query: string): string =>
    href(visit.services, '/issues', { project, query, status: 'ALL' });
  const rows = releases.map(
    ({ version, project, commit, running, deploys: [deploy], counts, issues, ...release }) => [
      <>
        <b title={version}>{shortRelease(version)}</b>
        <small>
          {project} {commit && `· ${commit.slice(0, 7)}`}
        </small>
      </>,
      running.map((environment) => [<span class="chip trusted">{environment}</span>, ' ']),
      <>
        <Ago time={Date.parse(deploy?.at ?? release.firstSeen)} />
        <small>{deploy ? `to ${deploy.environment}` : 'first seen'}</small>
      </>,
      release.crashFreeRate !== null && (
        <>
          {healthPhrase(release)}
          <small>of {count(release.sessions)} sessions</small>
        </>
      ),
      <Issues
        total={counts.new}
        shortIds={issues.new}
        all={href(visit.services, '/issues', { project, firstRelease: version, status: 'ALL' })}
      />,
      <Issues total={counts.fixed} shortIds={issues.fixed} all={search(project, `fixedIn:"${version}"`)} />,
      <Issues total={counts.back} shortIds={issues.back} all={search(project, `backIn:"${version}"`)} />,
    ],
  );

  return sendPage(
    visit,
    { title: 'Releases', section: 'Releases', skips: { pages: 'the other pages' } },
    <div class="page wide">
      <header>
        <h1>Releases</h1>
      </header>
      <ProjectPicker path="/releases" projects={projects} chosen={filter.project} offerAll />
      <div class="card">
        {rows.length === 0 ? (
          <div class="empty">
            <h2>No releases yet</h2>
            <p>
              Set <code>release</code> in the SDK, and report each deploy with{' '}
              <code>sentry-cli deploys new</code>.
            </p>
          </div>
        ) : (
          <Table
            heads={['Release', 'Runs in', 'Deployed', 'Sessions', 'New issues', 'Fixed', 'Back']}
            rows={rows}
          />
        )}
      </div>
      <Paging visit={visit} next={nextCursor} />
    </div>,
  );
}

/** `all` is the address of a list of them. */
function Issues({ total, shortIds, all }: { total: number; shortIds: string[]; all: string }) {
  if (total === 0) return <small>0</small>;
  return (
    <>
      <a href={all}>{count(total)}</a>
      <small>
        {shortIds.map((shortId) => [<IssueLink shortId={shortId} />, ' '])}
        {total > shortIds.length && <a href={all}>and {count(total - shortIds.length)} more</a>}
      </small>
    </>
  );
}
