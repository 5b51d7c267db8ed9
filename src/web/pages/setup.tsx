import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { IssueSummary } from '../../../api/issues.ts';
import type { ProjectAnswer } from '../../../api/projects.ts';
import { command } from '../../command.ts';
import { getProject } from '../../projects/projects.ts';
import { Copyable, Made, Tabs } from '../parts/controls.tsx';
import { Check, Field, Form, Submit, ticked } from '../parts/forms.tsx';
import { highlight } from '../parts/highlight.tsx';
import { Icon } from '../parts/icons.tsx';
import { sendPage, useViewer } from '../parts/layout.tsx';
import { ProjectPicker } from '../parts/project-picker.tsx';
import { redirectWith } from '../receipts.ts';
import { AGENTS, SDKS, type Snippet } from '../snippets.ts';
import { href, operate, readInput, type Visit } from '../visit.ts';

const agentInput = z.object({
  project: z.string(),
  name: z.string().trim().optional(),
  triage: ticked,
  everywhere: ticked,
});

export async function connectAgent(visit: Visit): Promise<FastifyReply> {
  const { project, name, triage, everywhere } = readInput(visit, agentInput);
  await operate(visit, 'read_project', { slug: project });
  const { token } = await operate(visit, 'create_token', {
    name: name || `Agent for ${project}`,
    scopes: triage ? ['read', 'triage'] : ['read'],
    agent: true,
    project: everywhere ? undefined : project,
  });
  return redirectWith(visit, { secret: { caption: "The agent's token", text: token } }, '/setup', {
    project,
  });
}

export async function showSetup(visit: Visit): Promise<FastifyReply> {
  const token = visit.receipt?.secret?.text;
  const { services, request } = visit;
  const { projects } = await operate(visit, 'list_projects');
  const { project: slug = projects[0]?.slug } = readInput(
    visit,
    z.object({ project: z.string().optional() }),
  );
  if (slug === undefined) return sendPage(visit, { title: 'Set-up', section: 'Set-up' }, <NoProject />);

  const project = await operate(visit, 'read_project', { slug });
  const { upstream } = await getProject(services.store.db, slug, request.grant.within);
  const { issues } = await operate(visit, 'list_issues', { project: slug, status: 'ALL', limit: 1 });
  const mcpUrl = `${services.publicUrl()}/mcp?format=text`;

  return sendPage(
    visit,
    { title: 'Set-up', section: 'Set-up', skips: { sdk: 'the DSN', agent: 'connecting an agent' } },
    <div class="setup">
      <header>
        <Arrival issue={issues[0]} watch={href(services, '/setup', { project: project.slug })} />
        <h1>From an error to your agent in three steps</h1>
        <p>The relay speaks Sentry's protocol, so your app keeps the SDK that it has.</p>
      </header>
      <ol class="steps">
        <li>
          <h2>Point an SDK at the relay</h2>
          <p>A DSN can only send, so it is safe in a browser's bundle.</p>
          <ProjectPicker path="/setup" projects={projects} chosen={project.slug} />
          <Copyable id="sdk" caption={`DSN of the project ${project.slug}`}>
            {project.dsn}
          </Copyable>
          <Snippets name="sdk" snippets={SDKS} address={project.dsn} />
        </li>
        <li>
          <h2>See an error arrive</h2>
          <TestError slug={project.slug} forwarded={upstream !== null} />
        </li>
        <li id="agent">
          <h2>Connect a coding agent</h2>
          {token ? (
            <Made>
              <p>Give the agent this set-up, and then ask it what to fix first.</p>
              <Snippets name="agent" snippets={AGENTS} address={mcpUrl} token={token} />
            </Made>
          ) : (
            <>
              <p>
                This adds the relay and a skill to your app's checkout, for Claude Code, Copilot, VS Code,
                Cursor and Codex.
              </p>
              <Copyable caption="Where essence-relay is installed, with your token in ESSENCE_TOKEN">
                {command(`init CHECKOUT --url ${services.publicUrl()} --project ${project.slug}`)}
              </Copyable>
              {services.settings.publicUrl && (
                <Copyable caption="Or give any MCP client this address, and sign in when it asks">
                  {mcpUrl}
                </Copyable>
              )}
              <AgentForm project={project} alone={projects.length === 1} />
            </>
          )}
        </li>
      </ol>
    </div>,
  );
}

function NoProject() {
  const { to, may } = useViewer();
  return (
    <div class="solo">
      <h1>There is no project yet</h1>
      {may('admin') ? (
        <a class="button primary" href={to('/projects')}>
          Add a project
        </a>
      ) : (
        <p>An admin can add one.</p>
      )}
    </div>
  );
}

/** Until there is an issue, the script asks `watch` for this line again. */
function Arrival({ issue, watch }: { issue: IssueSummary | undefined; watch: string }) {
  const { to } = useViewer();
  return (
    <div id="arrival" role="status">
      {issue ? (
        <p class="notice">
          Errors are arriving. The latest is
          <a href={to(`/issues/${issue.shortId}`)}>
            {issue.shortId} {issue.title}
          </a>
        </p>
      ) : (
        <p class="eyebrow waiting" data-watch={watch}>
          No errors yet
        </p>
      )}
    </div>
  );
}

interface SnippetsProps {
  name: string;
  snippets: Snippet[];
  address: string;
  token?: string;
}

function Snippets({ name, snippets, address, token = '' }: SnippetsProps) {
  return (
    <Tabs
      name={name}
      tabs={snippets.map(({ name, caption, write }) => [
        name,
        <Copyable caption={caption}>{highlight(write(address, token))}</Copyable>,
      ])}
    />
  );
}

function TestError({ slug, forwarded }: { slug: string; forwarded: boolean }) {
  const { may } = useViewer();
  if (!may('triage'))
    return <p>Throw one in your app. A token with the triage scope can send a test error from here.</p>;
  return (
    <Form action="/setup/test-error" class="action">
      <p>
        Throw one in your app, or send an example to <b>{slug}</b> now.
        {forwarded && ' Like any other, it is forwarded to Sentry.'}
      </p>
      <button type="submit" class="button primary" name="project" value={slug}>
        <Icon name="send" />
        Send a test error
      </button>
    </Form>
  );
}

function AgentForm({ project, alone }: { project: ProjectAnswer; alone: boolean }) {
  const { may } = useViewer();
  if (!may('admin')) return <p>To set an agent up by hand, ask an admin to make it a token here.</p>;
  return (
    <Form action="/setup/agent" class="form bare-form">
      <p>To set an agent up by hand, make it a token of its own.</p>
      <input type="hidden" name="project" value={project.slug} />
      <Field name="name" label="Name" placeholder={`Agent for ${project.slug}`} maxLength={100} />
      <Check name="triage" label="May resolve issues" />
      {!alone && (
        <Check name="everywhere" label="All projects" hint="It can then follow a trace across them." />
      )}
      <Submit>Make the agent's token</Submit>
    </Form>
  );
}
