import { bridgeStep } from './bridges.ts';
import { importIssues } from './import.ts';
import { linkNextIssue } from './lookups.ts';
import { syncStatuses } from './poll.ts';
import { fetchNextMap } from './source-maps.ts';

export const BRIDGE_STEPS = {
  'sentry-links': bridgeStep('linking', linkNextIssue),
  'sentry-statuses': bridgeStep('statuses', syncStatuses),
  'sentry-maps': bridgeStep('source maps', fetchNextMap),
  'sentry-import': bridgeStep('import', importIssues),
};
