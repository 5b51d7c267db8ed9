import { ZodError } from 'zod';
import { explain } from '../../api/arguments.ts';
import type { Context } from '../context.ts';
import { Problem } from '../problem.ts';

export interface Fault {
  status: number;
  code: string;
  message: string;
}

/** What to tell the caller. An unexpected error may hold anything, so its words go only to the log. */
export function faultOf(error: unknown, { store, log }: Context): Fault {
  if (error instanceof Problem) return error;
  if (error instanceof ZodError) {
    const pinned = error.issues.some(({ path }) => path[0] === 'schemaVersion');
    return { status: 400, code: pinned ? 'unknown_schema_version' : 'bad_request', message: explain(error) };
  }

  const { statusCode = 500, message } = error as Error & { statusCode?: number };
  if (statusCode < 500)
    return { status: statusCode, code: statusCode === 413 ? 'too_large' : 'bad_request', message };
  if (store.engine.isOutage(error))
    return new Problem('unavailable', 'The database is down or full. Try again shortly.');

  log.error({ err: error }, 'A request failed.');
  return {
    status: 500,
    code: 'internal',
    message: 'Something went wrong in the relay. Its log has the details.',
  };
}
