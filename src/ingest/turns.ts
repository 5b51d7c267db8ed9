import pLimit, { type LimitFunction } from 'p-limit';

/** How many projects may be at work at once. */
const AT_ONCE = 3;

/** Gives a function that runs one piece of work at a time for each project, so that none waits behind another's line. */
export function createTurns(): <T>(projectId: number, work: () => Promise<T>) => Promise<T> {
  const all = pLimit(AT_ONCE);
  const lines = new Map<number, LimitFunction>();
  return (projectId, work) => {
    const line = lines.get(projectId) ?? pLimit(1);
    lines.set(projectId, line);
    return line(all, work) as ReturnType<typeof work>;
  };
}
