import { defineHydration } from '../tool.ts';

export const hydrateEvent = defineHydration('event', 'Message, breadcrumbs, request, tags and feedback.');
