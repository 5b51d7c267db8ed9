import type { Runtime } from './runtime.ts';

/** webpack, Turbopack and Vite, when a piece of the app does not load. */
export const bundlers: Runtime = {
  messages: `
    Loading chunk {} failed.
    Loading chunk {} failed. (error: {place})
    Loading chunk {} failed. (timeout: {place})
    Loading chunk {} failed. (missing: {place})
    Loading CSS chunk {} failed. ({place})
    Failed to load chunk {place} from module {}
    Failed to load chunk {place}
    Unable to preload CSS for {place}
    Dynamic require of "{place}" is not supported
    'text/html' is not a valid JavaScript MIME type.`,
  types: `
    ChunkLoadError`,
  names: `
    __webpack_require__`,
};
