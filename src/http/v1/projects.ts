import type { FastifyRequest } from 'fastify';
import { z } from 'zod';
import { formatDsn } from '../../../envelope/index.ts';
import { scrubInput, settingsInput, slugInput } from '../../projects/input.ts';
import {
  addKey,
  createProject,
  deleteProject,
  dsnOf,
  getProject,
  listProjects,
  type Project,
  revokeKey,
  updateProject,
} from '../../projects/projects.ts';
import { allows, type Grant } from '../../projects/tokens.ts';
import { requireUnbound } from '../access.ts';
import type { Routes } from '../services.ts';

const projectView = z.object({
  id: z.int().describe('The number at the end of its DSN.'),
  slug: z.string(),
  publicKey: z.string(),
  dsn: z.string(),
  publicKeys: z.array(z.string()).describe('All the keys that it accepts, newest first.'),
  upstreamDsn: z.string().nullish().describe('This and the settings below are shown only to an admin.'),
  repo: z.string().nullish(),
  webhookUrl: z.string().nullish(),
  webhookSecret: z.string().optional(),
  scrub: scrubInput.optional(),
});

export type ProjectView = z.infer<typeof projectView>;

const params = z.object({ slug: z.string() });
const tags = ['projects'];
const read = { scope: 'read' } as const;

export const projectRoutes: Routes = (app, { store, directory, worker, publicUrl }) => {
  const named = ({ grant, params }: FastifyRequest<{ Params: { slug: string } }>) =>
    getProject(store.db, params.slug, grant.projectId);

  function view(project: Project, grant: Grant): ProjectView {
    const { slug, keys, upstream, repo, webhookUrl, webhookSecret, scrub } = project;
    const publicKeys = keys.map(({ publicKey }) => publicKey);
    const settings = { upstreamDsn: upstream && formatDsn(upstream), repo, webhookUrl, webhookSecret, scrub };
    return {
      id: Number(keys[0]?.projectId),
      slug,
      publicKey: publicKeys[0] ?? '',
      dsn: dsnOf(project, publicUrl()),
      publicKeys,
      ...(allows(grant, 'admin') && settings),
    };
  }

  /** This relay acts on a change before it answers. The others do within a second. */
  async function applied(): Promise<void> {
    await directory.refresh();
    worker.wake();
  }

  app.get(
    '/v1/projects',
    {
      config: read,
      schema: {
        tags,
        summary: 'List projects',
        response: { 200: z.object({ projects: z.array(projectView) }) },
      },
    },
    async ({ grant }) => {
      const visible = (await listProjects(store.db)).filter(({ id }) => id === (grant.projectId ?? id));
      return { projects: visible.map((project) => view(project, grant)) };
    },
  );

  app.post(
    '/v1/projects',
    {
      schema: {
        tags,
        summary: 'Create a project',
        body: settingsInput.extend({ slug: slugInput }),
        response: { 201: projectView },
      },
    },
    async ({ grant, body: { slug, ...settings } }, reply) => {
      requireUnbound(grant, 'create a project');
      const project = await createProject(store, slug, settings);
      await applied();
      return reply.code(201).send(view(project, grant));
    },
  );

  app.get(
    '/v1/projects/:slug',
    { config: read, schema: { tags, summary: 'Read a project', params, response: { 200: projectView } } },
    async (request) => view(await named(request), request.grant),
  );

  app.patch(
    '/v1/projects/:slug',
    {
      schema: {
        tags,
        summary: "Change a project's settings. Null clears one.",
        params,
        body: settingsInput,
        response: { 200: projectView },
      },
    },
    async (request) => {
      const before = await named(request);
      // Any folder on the machine could be named, another project's checkout included.
      if (request.body.repo) requireUnbound(request.grant, 'set a repository');
      const project = await updateProject(store, before, request.body);
      await applied();
      return view(project, request.grant);
    },
  );

  app.delete(
    '/v1/projects/:slug',
    { schema: { tags, summary: 'Delete a project and all its data', params } },
    async (request, reply) => {
      await deleteProject(store, await named(request));
      await applied();
      return reply.code(204).send();
    },
  );

  app.post(
    '/v1/projects/:slug/keys',
    {
      schema: {
        tags,
        summary: 'Give a project a new DSN. Its other keys go on working.',
        params,
        response: { 201: projectView },
      },
    },
    async (request, reply) => {
      await addKey(store.db, (await named(request)).id);
      await applied();
      return reply.code(201).send(view(await named(request), request.grant));
    },
  );

  app.delete(
    '/v1/projects/:slug/keys/:key',
    { schema: { tags, summary: 'Revoke a key', params: params.extend({ key: z.string() }) } },
    async (request, reply) => {
      await revokeKey(store.db, await named(request), request.params.key);
      await applied();
      return reply.code(204).send();
    },
  );
};
