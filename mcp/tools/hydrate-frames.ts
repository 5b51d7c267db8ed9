import { defineHydration } from '../tool.ts';

export const hydrateFrames = defineHydration('frames', 'All frames, with source and locals.');
