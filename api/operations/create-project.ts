import { defineOperation } from '../operation.ts';
import { projectAnswer, settingsInput, slugInput } from '../projects.ts';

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
