import type { Context } from '../context.ts';
import type { Timings } from '../settings.ts';
import type { Db } from '../store/dialect.ts';

export interface Job<Cursor = unknown> {
  projectId: number;
  key: string;
  /** What its last step returned. Null at the start. */
  cursor: Cursor | null;
  /** How many steps in a row have not succeeded, this one included. */
  attempts: number;
}

/** What a step leaves to do. Undefined ends the job. */
export type Progress<Cursor = unknown> =
  | undefined
  /** Ends it, and keeps this for whoever asked. */
  | { result: unknown }
  /** Goes on, by default at once and from the same cursor. `trouble` says what is wrong on another service's side. */
  | { cursor?: Cursor | null; at?: number; trouble?: string };

/** Runs under the project's lock, in the transaction that saves the job's progress. A crash undoes both or neither. */
export type Write<Cursor = unknown> = (trx: Db) => Promise<Progress<Cursor>>;

/** Does a bounded part of a job. What is slow happens here, and what has to be atomic in the `Write` that it may give. */
export type Step<Cursor = unknown> = (
  context: Context,
  job: Job<Cursor>,
) => Promise<Progress<Cursor> | Write<Cursor>>;

/** A routine job's step, from a function that says whether there may be more to do. */
export function every(
  pause: (timings: Timings) => number,
  work: (context: Context) => Promise<boolean>,
): Step {
  return async (context) => ((await work(context)) ? {} : { at: Date.now() + pause(context.store.timings) });
}
