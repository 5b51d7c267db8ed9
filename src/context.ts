import type { Log } from './log.ts';
import type { Settings } from './settings.ts';
import type { Store } from './store/store.ts';

/** What a thread works with. */
export interface Context {
  settings: Settings;
  store: Store;
  log: Log;
  /** Tells this relay's worker of new work, which it would otherwise notice a moment later. */
  wake(): void;
}
