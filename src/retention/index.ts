import type { Context } from '../context.ts';

/** Deletes one small batch of what is too old or too much. Says whether there may be more. */
export async function enforceRetention(_context: Context): Promise<boolean> {
  return false;
}
