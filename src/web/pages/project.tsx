// One project's keys and settings.
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { ProjectAnswer } from '../../../api/projects.ts';
import { formatDsn } from '../../../envelope/index.ts';
import { Problem } from '../../problem.ts';
import { getProject } from '../../projects/projects.ts';
import { Card, Table } from '../parts/card.tsx';
import { Field, Form, Remembered, Submit } from '../parts/forms.tsx';
import { Health } from '../parts/health.tsx';
import { Ago, LastUse, lastUse } from '../parts/labels.tsx';
import { sendPage, useViewer } from '../parts/layout.tsx';
import { listKeys } from '../queries.ts';
import { redirectWith } from '../receipts.ts';
import { inOneSpelling } from '../settings/alerts.tsx';
import { SETTINGS } from '../settings/index.ts';
import { mergeSettings } from '../settings/merge.ts';
import { href, operate, type Receipt, readInput, type Visit } from '../visit.ts';
import { confirm, typedInto } from './posting.ts';

const input = z.object({
  slug: z.string(),
  key: z.string().optional(),
  confirm: z.string().trim().toLowerCase().optional(),
});

/** The settings that the form's page showed. */
const loadedInput = z.object({
  loaded: z
    .string()
    .transform((json, context) => {
      try {
        return Object(JSON.parse(json));
      } catch {
        context.addIssue('is not JSON');
      }
    })
    .optional(),
});

const SKIPS = { save: 'saving', keys: 'the keys', delete: 'deleting' };

const settingsOf = (project: ProjectAnswer) => ({
  ...project,
  alerts: project.alerts?.map(inOneSpelling),
  repoToken: project.hasRepoToken ? 'stored' : null,
});

export async function showProject(visit: Visit): Promise<FastifyReply> {
  const { services, request } = visit;
  const { slug } = readInput(visit, input);
  const project = await operate(visit, 'read_project', { slug });
  const { id } = await getProject(services.store.db, slug, request.grant.within);
  const { checks } = await operate(visit, 'read_health', { slug });
  await services.lastUse.save();
  const keys = await listKeys(services.store.db, id);
  const path = `/projects/${project.slug}`;
  return sendPage(
    visit,
    { title: project.slug, section: 'Projects', skips: SKIPS },
    <div class="page">
      <header>
        <h1>{project.slug}</h1>
        <p class="links">
          <a href={href(services, '/issues', { project: project.slug })}>Issues</a>
          <a href={href(services, '/setup', { project: project.slug })}>Set-up</a>
          <a href="#keys">Keys</a>
        </p>
      </header>
      <Health checks={checks} />
      <Form id="settings" action={path} class="settings">
        <Remembered name="loaded" value={JSON.stringify(settingsOf(project))} />
        {SETTINGS.map(({ title, show }) => (
          <Card title={title}>
            <div class="form">{show(project)}</div>
          </Card>
        ))}
        <div id="save" class="links">
          <Submit>Save settings</Submit>
          {(project.webhookUrl || project.alerts?.[0]) && (
            <Aside action={`${path}/test-alerts`}>Test the saved alerts</Aside>
          )}
        </div>
      </Form>
      {/* After the settings, since Enter in a field presses its form's first button. */}
      <Card id="keys" title="Keys" aside={<Aside action={`${path}/keys`}>Add a key</Aside>}>
        <Table
          heads={['DSN, the newest first', 'Made', 'Last used', 'Action']}
          rows={keys.map(({ createdAt, usedAt, ...key }) => [
            <code>{formatDsn({ ...key, baseUrl: services.ingestUrl() })}</code>,
            createdAt === null ? <small>Not recorded</small> : <Ago time={createdAt} />,
            <LastUse time={usedAt} />,
            keys.length > 1 ? (
              <Aside action={`${path}/keys/${key.publicKey}/revoke`} label={`Revoke ${key.publicKey}`}>
                Revoke
              </Aside>
            ) : (
              <small>The only key stays</small>
            ),
          ])}
        />
      </Card>
      <Card id="delete" title="Delete this project">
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

/** A button that does something other than saving. It takes the settings along, so that they come back as typed. */
function Aside({ action, label, children }: { action: string; label?: string; children: string }) {
  const address = useViewer().to(action);
  return (
    <button type="submit" class="button" form="settings" formaction={address} aria-label={label}>
      {children}
    </button>
  );
}

/** Back to the project's page after an `Aside`. */
function backWith(visit: Visit, news: Receipt['news']): Promise<FastifyReply> {
  const action = `/projects/${readInput(visit, input).slug}`;
  return redirectWith(visit, { news, unsaved: { action, typed: typedInto(visit) } }, action);
}

export async function saveProject(visit: Visit): Promise<FastifyReply> {
  const { slug } = readInput(visit, input);
  const project = await operate(visit, 'read_project', { slug });
  const now = settingsOf(project);
  const { loaded = now } = readInput(visit, loadedInput);
  const edited = Object.assign({}, ...SETTINGS.map(({ read }) => read(visit)));
  const { changes, clashes } = mergeSettings(loaded, edited, now);
  if (Object.keys(clashes).length > 0)
    confirm(visit, {
      title: 'Replace what a colleague changed?',
      consequences: [
        'Since your page was loaded, someone else has changed a setting that you changed too.',
        ...Object.entries(clashes).map(([name, value]) => `${name} is now ${JSON.stringify(value ?? null)}.`),
      ],
      answers: { replace: 'Replace it with mine' },
    });
  // Saving a receiver again, even unchanged, gives one that has answered 410 another try.
  const { alerts, webhookUrl } = project;
  await operate(visit, 'update_project', { slug, alerts, webhookUrl, ...changes });
  return redirectWith(visit, { news: [{ text: 'The settings are saved.' }] }, `/projects/${slug}`);
}

export async function testAlerts(visit: Visit): Promise<FastifyReply> {
  const { results } = await operate(visit, 'test_alerts', { slug: readInput(visit, input).slug });
  return backWith(
    visit,
    results.map(({ kind, host, delivered, error }) => ({
      text: `The test for ${kind} at ${host} ${delivered ? 'was delivered.' : `failed: ${error}`}`,
      failed: !delivered,
    })),
  );
}

export async function addKey(visit: Visit): Promise<FastifyReply> {
  await operate(visit, 'add_key', { slug: readInput(visit, input).slug });
  return backWith(visit, [{ text: 'The key is added. The older ones work until you revoke them.' }]);
}

export async function revokeKey(visit: Visit): Promise<FastifyReply> {
  const { db } = visit.services.store;
  const { slug, key } = readInput(visit, input);
  const { id } = await getProject(db, slug, visit.request.grant.within);
  await visit.services.lastUse.save();
  const found = (await listKeys(db, id)).find(({ publicKey }) => publicKey === key);
  if (found)
    confirm(visit, {
      title: `Revoke the key ${found.publicKey.slice(0, 8)}…?`,
      consequences: [
        'The errors of any app that still has this DSN will be lost. This cannot be undone.',
        lastUse(found.usedAt),
      ],
      answers: { revoke: 'Revoke the key' },
    });
  await operate(visit, 'revoke_key', { slug, key });
  return backWith(visit, [{ text: 'The key is revoked.' }]);
}

export async function deleteProject(visit: Visit): Promise<FastifyReply> {
  const { slug, confirm: typed } = readInput(visit, input);
  if (typed !== slug.toLowerCase())
    throw new Problem(
      'bad_request',
      "To delete the project, type its name as it stands in the page's title.",
    );
  await operate(visit, 'delete_project', { slug });
  return redirectWith(visit, { news: [{ text: `${slug} is deleted.` }] }, '/projects');
}
