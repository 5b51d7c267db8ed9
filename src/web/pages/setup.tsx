import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { command } from '../../command.ts';
import { dsnOf, listProjects, type Project } from '../../projects/projects.ts';
import { Copyable, Tabs } from '../parts/controls.tsx';
import { highlight } from '../parts/highlight.tsx';
import { Icon } from '../parts/icons.tsx';
import { sendPage, useViewer } from '../parts/layout.tsx';
import { hasIssues } from '../queries.ts';
import { AGENTS, SDKS, type Snippet } from '../snippets.ts';
import { href, readInput, type Visit } from '../visit.ts';

export async function showSetup(visit: Visit): Promise<FastifyReply> {
  const { services, request } = visit;
  const { db } = services.store;
  const { project: slug } = readInput(visit, z.object({ project: z.string().optional() }));
  const projects = await listProjects(db, request.grant.within);
  const project = projects.find((candidate) => candidate.slug === slug) ?? projects[0];
  const waiting = !(await hasIssues(db, request.grant.within));

  return sendPage(
    visit,
    { title: 'Set-up', section: 'Set-up' },
    <div class="setup">
      <header>
        {waiting && <p class="eyebrow waiting">No errors yet</p>}
        <h1>From an error to your agent in three steps</h1>
        <p>The relay speaks Sentry's protocol, so your app keeps the SDK that it has.</p>
      </header>
      <ol class="steps">
        <li>
          <h2>Point an SDK at the relay</h2>
          <p>A DSN can only send, so it is safe in a browser's bundle.</p>
          {projects.length > 1 && (
            <nav class="segments" aria-label="Project">
              {projects.map(({ slug }) => (
                <a href={href(services, '/setup', { project: slug })} aria-current={slug === project?.slug}>
                  {slug}
                </a>
              ))}
            </nav>
          )}
          {project ? (
            <>
              <Copyable caption={`DSN of the project ${project.slug}`}>
                {dsnOf(project, services.ingestUrl())}
              </Copyable>
              <Snippets name="sdk" snippets={SDKS} address={dsnOf(project, services.ingestUrl())} />
            </>
          ) : (
            <Copyable caption="There is no project yet. Make one">
              {command('project create shop', services.settings.data)}
            </Copyable>
          )}
        </li>
        <li>
          <h2>See an error arrive</h2>
          {project && <TestError project={project} />}
        </li>
        <li>
          <h2>Connect a coding agent</h2>
          <p>
            Give it a token of its own, from{' '}
            <code>{command('token create --scope read', services.settings.data)}</code>. Then ask it to fix
            the latest error.
          </p>
          <Snippets name="agent" snippets={AGENTS} address={`${services.publicUrl()}/mcp?format=text`} />
        </li>
      </ol>
    </div>,
  );
}

function Snippets({ name, snippets, address }: { name: string; snippets: Snippet[]; address: string }) {
  return (
    <Tabs
      name={name}
      tabs={snippets.map(({ name, caption, write }) => [
        name,
        <Copyable caption={caption}>{highlight(write(address))}</Copyable>,
      ])}
    />
  );
}

function TestError({ project }: { project: Project }) {
  const { to, may } = useViewer();
  if (!may('triage'))
    return <p>Throw one in your app. A token with the triage scope can send a test error from here.</p>;
  return (
    <form method="post" action={to('/setup/test-error')}>
      <p>
        Throw one in your app, or send an example to <b>{project.slug}</b> now.
        {project.upstream && ' Like any other, it is forwarded to Sentry.'}
      </p>
      <button type="submit" class="button primary" name="project" value={project.slug}>
        <Icon name="send" />
        Send a test error
      </button>
    </form>
  );
}
