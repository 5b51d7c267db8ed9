import { setImmediate } from 'node:timers/promises';
import type { Log } from '../log.ts';
import { throttled } from '../log.ts';
import { SECOND } from '../time.ts';

/** Work of one kind that a project has waiting: its inbox, a lane of its outbox, or its jobs of a kind. */
export interface Line {
  projectId: number;
  kind: string;
  /** Tells a project's lines of one kind apart. */
  name?: string;
  /** For work that mostly waits: how many lines of its kind may run at once. It runs beside the turns of the others. */
  beside?: number;
  /**
   * Takes one turn, and gives how many milliseconds to leave the line alone after it. It may call `handOn` once it only
   * waits for the database, and the next turn then starts beside it.
   */
  take(handOn: () => void): Promise<number>;
}

export interface Runner {
  /** Says that there is new work, so that it need not wait until it next looks. */
  wake(): void;
  /** Goes on while there is work, for up to `timeout` milliseconds. */
  stop(timeout: number): Promise<void>;
}

/** How soon work that nobody woke it for is noticed: another relay's, a retry, or a lease that ran out. */
export const POLL = 250;
/** A turn that takes longer is stuck on git or a lock, and the next starts beside it. */
const PATIENCE = 2 * SECOND;

const idOf = ({ projectId, kind, name = '' }: Line): string => `${projectId} ${kind} ${name}`;

export function startRunner(log: Log, findLines: (stopping: boolean) => Promise<Line[]>): Runner {
  const warn = throttled(log);
  const running = new Map<string, Line>();
  /** By line, when it may next take a turn. Of a project's lines, the one that has been free for longest goes first. */
  const freeAt = new Map<string, number>();
  /** By project, in milliseconds. */
  const used = new Map<number, number>();
  /** What the project that went last had used by then. One that was idle starts from here, and cannot save up time. */
  let floor = 0;
  let deadline = Infinity;
  let woken = false;
  let interrupt = (): void => {};

  const usedBy = ({ projectId }: Line): number => Math.max(used.get(projectId) ?? 0, floor);
  const freeAtOf = (line: Line): number => freeAt.get(idOf(line)) ?? 0;

  function wake(): void {
    woken = true;
    interrupt();
  }

  function pause(milliseconds: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, milliseconds);
      interrupt = () => resolve(clearTimeout(timer));
    });
  }

  async function takeTurn(line: Line, onEnd = (): void => {}): Promise<void> {
    const [started, before] = [performance.now(), usedBy(line)];
    running.set(idOf(line), line);
    let charged = Boolean(line.beside);
    function endTurn(): void {
      if (!charged) used.set(line.projectId, before + performance.now() - started);
      charged = true;
      onEnd();
    }
    const rest = await line.take(endTurn).catch((error: unknown) => {
      warn({ err: error, kind: line.kind }, 'Work was interrupted. It will be tried again.');
      return SECOND;
    });
    running.delete(idOf(line));
    freeAt.set(idOf(line), performance.now() + rest);
    endTurn();
    wake();
  }

  /** Starts what may start, and gives how long there is nothing more to start for. */
  async function dispatch(): Promise<number> {
    const waiting = (await findLines(deadline < Infinity)).filter((line) => !running.has(idOf(line)));
    const now = performance.now();
    const ready = waiting
      .filter((line) => freeAtOf(line) <= now)
      .sort((a, b) => usedBy(a) - usedBy(b) || freeAtOf(a) - freeAtOf(b));

    for (const line of ready) {
      const alike = [...running.values()].filter(({ kind }) => kind === line.kind);
      if (alike.length < (line.beside ?? 0)) void takeTurn(line);
    }
    const next = ready.find(({ beside }) => !beside);
    if (!next) {
      // A line that rests for less than the poll is only gathering a batch.
      const soonest = Math.min(...waiting.map((line) => freeAtOf(line) - now).filter((wait) => wait > 0));
      return soonest < POLL / 2 ? soonest : POLL;
    }

    floor = usedBy(next);
    let timer: NodeJS.Timeout | undefined;
    await new Promise<void>((resolve) => {
      timer = setTimeout(resolve, PATIENCE);
      void takeTurn(next, resolve);
    });
    clearTimeout(timer);
    return 0;
  }

  async function run(): Promise<void> {
    // SQLite's calls never yield, and timers and messages need their turn.
    for (; Date.now() < deadline; await setImmediate()) {
      woken = false;
      const idle = await dispatch().catch((error: unknown) => {
        warn({ err: error }, 'The worker cannot read its queues. It will try again.');
        return SECOND;
      });
      if (woken || idle === 0) continue;
      if (deadline < Infinity && idle >= POLL && running.size === 0) return;
      await pause(idle);
    }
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
