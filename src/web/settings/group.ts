import type { JSX } from 'preact';
import { z } from 'zod';
import type { ProjectAnswer } from '../../../api/projects.ts';
import type { Visit } from '../visit.ts';

/** Some of a project's settings: their controls, and how what those send becomes input for `update_project`. */
export interface Group {
  title: string;
  show(project: ProjectAnswer): JSX.Element;
  read(visit: Visit): object;
}

/** An empty field clears its setting. */
export const clearable = z
  .string()
  .trim()
  .optional()
  .transform((value) => value || null);

export const commaSeparated = z
  .string()
  .default('')
  .transform((list) => list.split(',').flatMap((entry) => entry.trim() || []));
