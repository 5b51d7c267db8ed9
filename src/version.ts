import { createRequire } from 'node:module';

export const VERSION = (createRequire(import.meta.url)('essence-relay/package.json') as { version: string })
  .version;
