// Time, memory and the stack run out at whatever line happens to be running, so that line says nothing about the bug.
import type { ErrorEvent } from '../../event/model.ts';
import { routeOf } from './endpoints.ts';
import { messageShape } from './messages.ts';
import { cycleOf, pathOf } from './places.ts';

/** Each is tested on `type: message`. */
const OVERFLOW =
  /^(?:[\w.]*\.)?(?:SystemStackError|RecursionError|StackOverflow(?:Error|Exception)):|: (?:Maximum call stack size|too much recursion|Maximum function nesting level|Stack Overflow)/;
const LIMIT =
  /^(?:Rack::Timeout::RequestTimeout\w+|(?:Soft)?TimeLimitExceeded|JobTimeoutException|Delayed::WorkerTimeout):|: (?:\w+ [Ee]rror: )?(?:Maximum execution time of|Allowed memory size of) \d/;
/** Functions that every request or job of an app passes through. */
const ENTRY = /:(?:|<module>|<main>|<top \(required\)>|main|call|__call__|wrapper|inner|require(?:_once)?)$/;

/** What stands for the place of such a failure: the functions that recur, or the work that was running. Else null. */
export function exhaustedBy({ exceptions: [thrown], transaction, request }: ErrorEvent): string[] | null {
  const failure = `${thrown.type}: ${thrown.value?.slice(0, 100)}`;
  if (OVERFLOW.test(failure)) {
    const cycle = cycleOf(thrown.frames);
    return cycle.length > 0 ? cycle : null;
  }
  const [limit] = LIMIT.exec(failure) ?? [];
  if (!limit) return null;
  const work = transaction
    ? messageShape(transaction)
    : request?.url
      ? routeOf(request.url)
      : pathOf(thrown.frames).findLast((place) => !ENTRY.test(place));
  return work ? [messageShape(limit), work] : null;
}
