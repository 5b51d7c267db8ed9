import { type Log, throttled } from '../log.ts';
import { SECOND } from '../time.ts';

export interface Loop {
  /** Cuts the pause short. */
  wake(): void;
  /** Lets it go on while it finds work, for up to `timeout` milliseconds, and resolves when it has ended. */
  stop(timeout: number): Promise<void>;
}

/** Runs `step` again at once while its result is truthy, and after `pause` when it is not. After a failure it goes on. */
export function startLoop(log: Log, name: string, pause: number, step: () => Promise<unknown>): Loop {
  const warn = throttled(log);
  let deadline: number | undefined;
  let woken = false;
  let interrupt = (): void => {};

  async function run(): Promise<void> {
    while (Date.now() < (deadline ?? Infinity)) {
      woken = false;
      let wait = pause;
      try {
        if ((await step()) || woken) wait = 0;
      } catch (error) {
        warn({ err: error }, `A step of ${name} failed. It will be tried again.`);
        wait = SECOND;
      }
      if (wait > 0 && deadline !== undefined) return;
      // Even with no wait, SQLite's calls never yield, and the thread's other loops need their turn.
      await new Promise<void>((resolve) => {
        if (wait === 0) return void setImmediate(resolve);
        const timer = setTimeout(resolve, wait);
        interrupt = () => resolve(clearTimeout(timer));
      });
    }
  }

  function wake(): void {
    woken = true;
    interrupt();
  }

  const ended = run();
  return {
    wake,
    stop(timeout) {
      deadline = Date.now() + timeout;
      wake();
      return ended;
    },
  };
}
