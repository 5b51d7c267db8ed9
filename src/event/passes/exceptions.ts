import type { Data, Exception } from '../../../essence/model/facts.ts';
import { anyText, data, type Loose, MESSAGE_LENGTH, name, object, text, values } from '../loose.ts';
import type { EventFrame, Pass } from '../model.ts';
import { habitsOf } from '../sdks.ts';
import { hasFrames } from '../stack.ts';

const MAX_EXCEPTIONS = 100;
const MAX_THREADS = 200;
/** What SDKs put into a mechanism's data about themselves. */
const OWN_DATA = /^(?:function|handler|target|HResult|Sentry:.*)$/;

/**
 * The exceptions as a tree with the reported one first, and the other threads. A message is an exception with no
 * type, and takes whatever stack the event has. Their frames are read later, from `raw.stacktraces`.
 */
export const exceptions: Pass = (raw, event) => {
  const note = (text: string): void => void event.notes.push(text);

  const sent = values(raw.exception).filter(({ type, value, stacktrace }) => type || value || stacktrace);
  const all = habitsOf(raw).chain?.(sent) ?? sent;
  if (all.length > MAX_EXCEPTIONS) note(`exception: only the outermost ${MAX_EXCEPTIONS} are kept`);
  const listed = all.slice(-MAX_EXCEPTIONS).reverse();
  const tree = link(listed);
  const [thrown = { type: null, value: null, frames: [] }, ...linked] = tree.map(
    ([entry, link]): Exception<EventFrame> => ({
      ...describe(entry),
      module: name(entry.module) ?? undefined,
      frames: [],
      link,
    }),
  );

  const threads = values(raw.threads).slice(0, MAX_THREADS);
  const [first = {}, ...others] = tree.map(([entry]) => entry);
  const own = hasFrames(first.stacktrace) ? undefined : failingThread(threads, listed[0]?.thread_id);
  const failing = hasFrames(first.stacktrace) ? first : own?.stacktrace ? own : raw;
  const otherThreads = threads.filter((thread) => thread !== own && hasFrames(thread.stacktrace));
  raw.stacktraces = [failing, ...others, ...otherThreads].map(({ stacktrace }) => stacktrace);

  if (thrown.type === null) thrown.value ??= event.message;
  if (event.message === thrown.value || event.message === `${thrown.type}: ${thrown.value}`)
    event.message = null;

  event.exceptions = [thrown, ...linked];
  event.threads = otherThreads.map((thread) => ({
    name: name(thread.name) ?? name(thread.id) ?? 'unnamed',
    frames: [],
  }));

  const details: Data = Object.assign({}, ...listed.map(detailsOf).reverse());
  if (Object.keys(details).length > 0) event.contexts.exception = details;

  const handled = listed.map(({ mechanism }) => object(mechanism)?.handled);
  event.handled = handled.includes(false) ? false : handled.includes(true) || null;
};

function describe(entry: Loose): Omit<Exception, 'frames'> {
  // .NET writes a generic type's arity and arguments after its name.
  const type = name(entry.type, 1024)?.replace(/(?<=\w)`\d+(?:\[.*\])?$/, '') ?? null;
  const value = anyText(entry.value, MESSAGE_LENGTH);
  const mechanism = object(entry.mechanism);
  const meta = object(mechanism?.meta);
  const code = name(object(meta?.ns_error)?.code ?? object(meta?.errno)?.number, 32) ?? undefined;
  if (mechanism?.synthetic) return { type, value, code, synthetic: true };
  if (type !== null) return { type, value, code };
  const [, word = null, rest = value] = /^([\w.]+): (.*)$/s.exec(value ?? '') ?? [];
  return { type: word, value: rest, code, typeFromMessage: word === null ? undefined : true };
}

/** An `NSError`'s domain and code, and the data that an app attached, such as .NET's `Exception.Data`. */
function detailsOf({ mechanism }: Loose): Data {
  const { meta, data: attached } = object(mechanism) ?? {};
  if (!meta && !attached) return {};
  const own = Object.entries(object(attached) ?? {}).filter(([key]) => !OWN_DATA.test(key));
  return data({ ...object(object(meta)?.ns_error), ...Object.fromEntries(own) });
}

/** Orders `listed` (outermost first) as a tree. Where its ids do not make one, it is a plain chain of causes. */
function link(listed: Loose[]): [Loose, Exception['link']][] {
  const mechanism = (entry: Loose): Loose => object(entry.mechanism) ?? {};
  const root = listed.find((entry) => mechanism(entry).exception_id === 0);
  const tree: [Loose, Exception['link']][] = root ? [[root, undefined]] : [];

  for (const [parent, [entry]] of tree.entries()) {
    const { exception_id, is_exception_group } = mechanism(entry);
    const children = listed.filter(
      (child) =>
        exception_id != null &&
        mechanism(child).parent_id === exception_id &&
        !tree.some(([placed]) => placed === child),
    );
    for (const child of children) {
      const source = text(mechanism(child).source) ?? '';
      const member =
        /\[\d+\]$/.test(source) || (is_exception_group === true && !/cause|context/.test(source));
      tree.push([child, { parent, as: member ? 'member' : roleOf(child) }]);
    }
  }
  if (tree.length === listed.length) return tree;
  return listed.map((entry, index) => [
    entry,
    index === 0 ? undefined : { parent: index - 1, as: roleOf(entry) },
  ]);
}

function roleOf({ type, mechanism }: Loose): 'cause' | 'context' | 'suppressed' {
  if (object(mechanism)?.type === 'suppressed') return 'suppressed';
  return text(type)?.startsWith('React ErrorBoundary') ? 'context' : 'cause';
}

function failingThread(threads: Loose[], threadId: unknown): Loose | undefined {
  return (
    threads.find(({ id }) => text(id) !== null && text(id) === text(threadId)) ??
    threads.find(({ crashed }) => crashed === true) ??
    threads.find(({ current }) => current === true) ??
    (threads.length === 1 ? threads[0] : undefined)
  );
}
