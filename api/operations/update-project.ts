import { defineOperation } from '../operation.ts';
import { projectAnswer, projectArguments, settingsInput } from '../projects.ts';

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
