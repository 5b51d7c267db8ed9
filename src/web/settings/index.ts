import { alerts } from './alerts.tsx';
import type { Group } from './group.ts';
import { noise } from './noise.tsx';
import { repository } from './repository.tsx';
import { scrubbing } from './scrubbing.tsx';
import { sentry } from './sentry.tsx';

/** A project's page, from top to bottom. */
export const SETTINGS: Group[] = [repository, sentry, alerts, scrubbing, noise];
