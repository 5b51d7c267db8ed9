import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Most tests wait on a relay, so more of them than there are cores can run at once.
    maxWorkers: Math.max(4, availableParallelism()),
    // Loading the test libraries anew for each file would take longer than most files do.
    isolate: false,
    // The built relay is loaded as it is, and once.
    server: { deps: { external: [/\/dist\//] } },
    setupFiles: ['test/support/setup.ts'],
    // Tests start real processes and wait on conditions, so these only bound a hang.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
    env: {
      SENTRY_DISABLE_UPDATE_CHECK: '1',
      SENTRY_CLI_NO_UPDATE_CHECK: '1',
      SENTRY_CLI_NO_TELEMETRY: '1',
      SENTRY_NO_CACHE: '1',
    },
  },
});
