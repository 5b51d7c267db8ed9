import { isatty } from 'node:tty';
import { type Logger, pino } from 'pino';

export type Log = Logger;

const STDERR = 2;

/** JSON lines on standard error, or readable ones when that is a terminal. Each thread makes its own. */
export async function createLog(level: string): Promise<Log> {
  // A log on a full disk or a closed terminal must not end the relay.
  const stderr = pino.destination({ fd: STDERR, sync: true }).on('error', () => {});
  const readable =
    isatty(STDERR) && (await import('pino-pretty')).prettyFactory({ singleLine: true, colorize: false });
  return pino(
    {
      level,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      // A driver's error has the query's values among its fields, so only its words are kept.
      serializers: {
        err: (error: unknown) => (error instanceof Error ? (error.stack ?? error.message) : String(error)),
      },
    },
    // A logged error may quote a sender, whose control characters must not reach a terminal.
    readable ? { write: (line) => stderr.write(readable(line).replace(/[^\P{Cc}\n]/gu, '')) } : stderr,
  );
}

/** A `warn` for trouble that comes with every request: it says each message at most once in ten seconds. */
export function throttled(log: Log): (fields: object, message: string) => void {
  const saidAt = new Map<string, number>();
  return (fields, message) => {
    if (Date.now() - (saidAt.get(message) ?? 0) < 10_000) return;
    saidAt.set(message, Date.now());
    log.warn(fields, message);
  };
}
