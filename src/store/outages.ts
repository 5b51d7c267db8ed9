// A driver's errors are judged where the driver throws them. Any other error may quote a sender, so its words prove nothing.
const outages = new WeakSet<object>();

/** Notes that `error` means the database is down or full, and gives it back. */
export function asOutage(error: unknown): unknown {
  if (error instanceof Object) outages.add(error);
  return error;
}

export function isOutage(error: unknown): boolean {
  return error instanceof Object && outages.has(error);
}
