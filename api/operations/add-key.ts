import { defineOperation } from '../operation.ts';
import { projectAnswer, projectArguments } from '../projects.ts';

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
