import { setFlagsFromString } from 'node:v8';

/** V8's defaults suit a process that has the machine to itself. Each of these was measured with the ingest benchmark. */
const FLAGS = [
  // A heap would grow to four times what is in use before it is collected.
  '--heap-growing-percent=50',
  // The young generation keeps its first size. Nothing on the HTTP thread lives long enough to need more.
  '--semi-space-growth-factor=1',
  // In MB: that size for the threads that start later. The worker's batches do live longer.
  '--min-semi-space-size=6',
  // Inlining less halves the time spent compiling, and the code runs as fast.
  '--max-inlined-bytecode-size-cumulative=200',
];

/** Call it before the relay's modules are loaded. */
export function tuneV8(): void {
  const set = (): void => setFlagsFromString(FLAGS.join(' '));
  set();
  // V8 puts the growth factor back whenever it starts a thread.
  process.on('worker', (thread) => thread.once('online', set));
}
