import { defineOperation } from '../operation.ts';
import { projectAnswer, projectArguments } from '../projects.ts';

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
