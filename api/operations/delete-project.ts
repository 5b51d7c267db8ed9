import { defineOperation } from '../operation.ts';
import { projectArguments } from '../projects.ts';

export const deleteProject = defineOperation({
  name: 'delete_project',
  summary: 'Delete a project and all its data',
  scope: 'admin',
  method: 'DELETE',
  path: '/v1/projects/:slug',
  input: projectArguments,
});
