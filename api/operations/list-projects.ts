import { z } from 'zod';
import { defineOperation } from '../operation.ts';
import { projectAnswer } from '../projects.ts';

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
