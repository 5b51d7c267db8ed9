import { defineHydration } from '../tool.ts';

export const hydrateChanges = defineHydration('changes', 'Suspect commits, deploys and similar issues.');
