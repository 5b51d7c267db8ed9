// An exception that only carries another says nothing about the bug, so the one inside takes its place.
import type { Exception } from '../../../essence/model/facts.ts';
import type { ErrorEvent, EventFrame } from '../model.ts';

type Thrown = Exception<EventFrame>;
type Chain = ErrorEvent['exceptions'];

const WRAPPER =
  /(?:^|[.\\])(?:(?:HandlerFailed|DelayedMessageHandling|InvocationTarget|TargetInvocation|UndeclaredThrowable|(?:Unchecked|Runtime)?Execution|Completion|PrivilegedAction|AndroidRuntime|(?:Nested)?Servlet|OnErrorNotImplemented|Undeliverable|Composite|Aggregate|TypeInitialization|HttpUnhandled)Exception|ExceptionInInitializerError|RetryError|Exceptions\$ReactiveException)$/;
const RUNTIME_EXCEPTION = /^(?:java\.lang\.)?RuntimeException$/;
/** Real wrappers nest a few deep. */
const MOST_WRAPPERS = 10;

/** The same exceptions with the failure first, and its wrappers last, from the inside out. */
export function unwrap(exceptions: Chain): Chain {
  let chain = exceptions;
  for (let removed = 0; removed < MOST_WRAPPERS; removed++) {
    const [inner, ...others] = chain.filter(
      ({ link }) => link?.parent === 0 && (link.as === 'cause' || link.as === 'member'),
    );
    if (!inner || others.length > 0 || !onlyWraps(chain[0], inner)) break;
    chain = promote(chain, inner);
  }
  return chain;
}

function onlyWraps(outer: Thrown, inner: Thrown): boolean {
  if (inner.type === null) return false;
  if (inner.link?.as === 'member' || WRAPPER.test(outer.type ?? '')) return true;
  if (outer.frames.length > 0 && !reachesApp(outer) && reachesApp(inner)) return true;
  // An app that throws one with a message of its own has said what went wrong.
  const repeats = outer.value === null || outer.value.split(':', 1)[0]?.endsWith(inner.type) === true;
  return RUNTIME_EXCEPTION.test(outer.type ?? '') && (repeats || !mayBeApp(outer.frames[0]));
}

function promote(chain: Chain, inner: Thrown): Chain {
  const [outer] = chain;
  const wrappers = chain.filter(({ link }) => link?.as === 'wrapper');
  const rest = chain.filter((entry) => entry !== outer && entry !== inner && !wrappers.includes(entry));
  // A failure on a library's thread is found by the place where the app waited for it.
  const continues = inner.frames.length === 0 || (!reachesApp(inner) && reachesApp(outer));
  return [
    { ...inner, link: undefined, frames: continues ? [...inner.frames, ...outer.frames] : inner.frames },
    ...rest.map((entry) => ({
      ...entry,
      link: entry.link && { ...entry.link, parent: rest.indexOf(chain[entry.link.parent] ?? outer) + 1 },
    })),
    { ...outer, link: { parent: 0, as: 'wrapper' } },
    ...wrappers,
  ];
}

function reachesApp({ frames }: Thrown): boolean {
  return frames.some(mayBeApp);
}

/** Unwrapping is not undone when a mapping arrives, so an obfuscated frame has to count as the app's until then. */
function mayBeApp(frame: EventFrame | undefined): boolean {
  return frame?.inApp === true || frame?.unresolved?.reason === 'mapping-missing';
}
