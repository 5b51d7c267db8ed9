/** The entries in order, with each run of neighbours that belong together as one list. */
export function runsOf<T>(entries: T[], together: (first: T, next: T) => boolean): [T, ...T[]][] {
  const runs: [T, ...T[]][] = [];
  for (const entry of entries) {
    const run = runs.at(-1);
    if (run && together(run[0], entry)) run.push(entry);
    else runs.push([entry]);
  }
  return runs;
}
