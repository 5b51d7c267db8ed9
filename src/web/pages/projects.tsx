import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { Card, Table } from '../parts/card.tsx';
import { Field, Form, Submit } from '../parts/forms.tsx';
import { HealthLabel } from '../parts/health.tsx';
import { sendPage } from '../parts/layout.tsx';
import { href, operate, readInput, redirect, type Visit } from '../visit.ts';

export async function showProjects(visit: Visit): Promise<FastifyReply> {
  const { services, request } = visit;
  const { projects } = await operate(visit, 'list_projects');
  const health = await Promise.all(projects.map(({ slug }) => operate(visit, 'read_health', { slug })));
  return sendPage(
    visit,
    { title: 'Projects', section: 'Projects' },
    <div class="page">
      <header>
        <h1>Projects</h1>
        <p>A project is one app or service, with its own DSN, issues and settings.</p>
      </header>
      {request.grant.within === null && (
        <Card title="Add a project">
          <Form action="/projects" class="form inline">
            <Field name="slug" label="Name" placeholder="shop-api" required />
            <Submit>Add project</Submit>
          </Form>
        </Card>
      )}
      {projects.length > 0 && (
        <div class="card">
          <Table
            heads={['Project', 'Health', 'Repository', 'Forwards to', 'Pages']}
            rows={projects.map(({ slug, repo, upstreamDsn }, index) => [
              <a href={href(services, `/projects/${slug}`)}>{slug}</a>,
              <a href={href(services, `/projects/${slug}#health`)}>
                <HealthLabel checks={health[index]?.checks ?? []} />
              </a>,
              repo,
              upstreamDsn && new URL(upstreamDsn).host,
              <span class="links">
                <a href={href(services, '/issues', { project: slug })}>Issues</a>
                <a href={href(services, '/setup', { project: slug })}>Set-up</a>
                <a href={href(services, `/projects/${slug}`)}>Settings</a>
              </span>,
            ])}
          />
        </div>
      )}
    </div>,
  );
}

export async function createProject(visit: Visit): Promise<FastifyReply> {
  const input = readInput(visit, z.object({ slug: z.string() }));
  const { slug } = await operate(visit, 'create_project', input);
  return redirect(visit, '/setup', { project: slug });
}
