// One project's keys and settings.
import type { FastifyReply } from 'fastify';
import type { ComponentChildren } from 'preact';
import { z } from 'zod';
import { formatDsn } from '../../../envelope/index.ts';
import { Problem } from '../../problem.ts';
import { getProject } from '../../projects/projects.ts';
import { Card, Table } from '../parts/card.tsx';
import { Action, Field, Form, Submit } from '../parts/forms.tsx';
import { sendPage } from '../parts/layout.tsx';
import { SETTINGS } from '../settings/index.ts';
import { href, operate, readInput, redirect, type Visit } from '../visit.ts';

const input = z.object({
  slug: z.string(),
  key: z.string().optional(),
  confirm: z.string().trim().toLowerCase().optional(),
  saved: z.string().optional(),
});

/** `news` says what the last form did. */
export async function showProject(visit: Visit, news?: ComponentChildren): Promise<FastifyReply> {
  const { services, request } = visit;
  const { slug, saved } = readInput(visit, input);
  const project = await operate(visit, 'read_project', { slug });
  const { keys } = await getProject(services.store.db, slug, request.grant.within);
  const path = `/projects/${project.slug}`;
  return sendPage(
    visit,
    { title: project.slug, section: 'Projects' },
    <div class="page">
      <header>
        <h1>{project.slug}</h1>
        <p class="links">
          <a href={href(services, '/issues', { project: project.slug })}>Issues</a>
          <a href={href(services, '/setup', { project: project.slug })}>Set-up</a>
        </p>
      </header>
      {saved && (
        <div class="notice" role="status">
          <p>The settings are saved.</p>
        </div>
      )}
      {news}
      <Card title="Keys" aside={<Action action={`${path}/keys`}>Add a key</Action>}>
        <Table
          heads={['DSN, the newest first', '']}
          rows={keys.map((key) => [
            <code>{formatDsn({ ...key, baseUrl: services.ingestUrl() })}</code>,
            keys.length > 1 && (
              <Action action={`${path}/keys/${key.publicKey}/revoke`} label={`Revoke ${key.publicKey}`}>
                Revoke
              </Action>
            ),
          ])}
        />
      </Card>
      <Form action={path} class="settings">
        {SETTINGS.map(({ title, show }) => (
          <Card title={title}>
            <div class="form">{show(project)}</div>
          </Card>
        ))}
        <div class="links">
          <Submit>Save settings</Submit>
          {(project.webhookUrl || project.alerts?.[0]) && (
            <button type="submit" class="button" formaction={href(services, `${path}/test-alerts`)}>
              Test the saved alerts
            </button>
          )}
        </div>
      </Form>
      <Card title="Delete this project">
        <Form action={`${path}/delete`} class="form inline">
          <Field
            name="confirm"
            label={`Type ${project.slug} to delete it, with all its issues and events`}
            required
          />
          <button type="submit" class="button destructive">
            Delete project
          </button>
        </Form>
      </Card>
    </div>,
  );
}

export async function saveProject(visit: Visit): Promise<FastifyReply> {
  const { slug } = readInput(visit, input);
  const project = await operate(visit, 'read_project', { slug });
  const settings = SETTINGS.map(({ read }) => read(visit, project));
  await operate(visit, 'update_project', Object.assign({ slug }, ...settings));
  return redirect(visit, `/projects/${slug}`, { saved: 'true' });
}

export async function testAlerts(visit: Visit): Promise<FastifyReply> {
  const { results } = await operate(visit, 'test_alerts', { slug: readInput(visit, input).slug });
  return showProject(
    visit,
    results.map(({ kind, host, delivered, error }) => (
      <p class={delivered ? 'notice' : 'notice danger'} role="status">
        The test for {kind} at {host} {delivered ? 'was delivered.' : `failed: ${error}`}
      </p>
    )),
  );
}

export async function addKey(visit: Visit): Promise<FastifyReply> {
  const { slug } = readInput(visit, input);
  await operate(visit, 'add_key', { slug });
  return redirect(visit, `/projects/${slug}`);
}

export async function revokeKey(visit: Visit): Promise<FastifyReply> {
  const { slug, key } = readInput(visit, input);
  await operate(visit, 'revoke_key', { slug, key });
  return redirect(visit, `/projects/${slug}`);
}

export async function deleteProject(visit: Visit): Promise<FastifyReply> {
  const { slug, confirm } = readInput(visit, input);
  if (confirm !== slug.toLowerCase())
    throw new Problem(
      'bad_request',
      "To delete the project, type its name as it stands in the page's title.",
    );
  await operate(visit, 'delete_project', { slug });
  return redirect(visit, '/projects');
}
