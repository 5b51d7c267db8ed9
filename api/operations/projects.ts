import { z } from 'zod';
import { defineOperation } from '../operation.ts';
import { projectAnswer, projectArguments, settingsInput, slugInput } from '../projects.ts';

export const listProjects = defineOperation({
  name: 'list_projects',
  summary: 'List projects',
  scope: 'read',
  method: 'GET',
  path: '/v1/projects',
  input: z.object({}),
  answer: z.object({ projects: z.array(projectAnswer) }),
  unscreened: true,
});

export const createProject = defineOperation({
  name: 'create_project',
  summary: 'Create a project',
  scope: 'admin',
  method: 'POST',
  path: '/v1/projects',
  input: settingsInput.extend({ slug: slugInput }),
  answer: projectAnswer,
  creates: true,
  unscreened: true,
});

export const readProject = defineOperation({
  name: 'read_project',
  summary: 'Read a project',
  scope: 'read',
  method: 'GET',
  path: '/v1/projects/:slug',
  input: projectArguments,
  answer: projectAnswer,
  unscreened: true,
});

export const readHealth = defineOperation({
  name: 'read_health',
  summary: 'Check how a project is set up',
  scope: 'read',
  method: 'GET',
  path: '/v1/projects/:slug/health',
  input: projectArguments,
  answer: z.object({
    checks: z.array(
      z.object({
        name: z.string(),
        ok: z.boolean(),
        message: z.string(),
        remedy: z.string().nullable().describe('What to do about a check that failed.'),
      }),
    ),
  }),
  unscreened: true,
});

export const updateProject = defineOperation({
  name: 'update_project',
  summary: "Change a project's settings. Null clears one.",
  scope: 'admin',
  method: 'PATCH',
  path: '/v1/projects/:slug',
  input: settingsInput.extend(projectArguments.shape),
  answer: projectAnswer,
  unscreened: true,
});

export const deleteProject = defineOperation({
  name: 'delete_project',
  summary: 'Delete a project and all its data',
  scope: 'admin',
  method: 'DELETE',
  path: '/v1/projects/:slug',
  input: projectArguments,
});

export const addKey = defineOperation({
  name: 'add_key',
  summary: 'Give a project a new DSN. Its other keys go on working.',
  scope: 'admin',
  method: 'POST',
  path: '/v1/projects/:slug/keys',
  input: projectArguments,
  answer: projectAnswer,
  creates: true,
  unscreened: true,
});

export const revokeKey = defineOperation({
  name: 'revoke_key',
  summary: 'Revoke a key',
  scope: 'admin',
  method: 'DELETE',
  path: '/v1/projects/:slug/keys/:key',
  input: projectArguments.extend({ key: z.string() }),
});

export const eraseUser = defineOperation({
  name: 'erase_user',
  summary: "Erase one user's events, spans, logs and feedback",
  scope: 'admin',
  method: 'DELETE',
  path: '/v1/projects/:slug/users/:id',
  input: projectArguments.extend({
    id: z
      .string()
      .trim()
      .min(1)
      .describe(
        'The id that the SDK sent or, for a user without one, the email address or else the user name.',
      ),
  }),
  answer: z.object({
    events: z.int(),
    issues: z.int().describe("Those that were deleted, since no other user's event was stored for them."),
    spans: z.int().describe('Batches of spans that arrived together, as `logs` is of log lines.'),
    logs: z.int(),
    feedback: z.int(),
  }),
});
