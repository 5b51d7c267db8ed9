// Sentry's documented routes give an event in a form for display. This turns it back into what an SDK would send.
import type { JsonObject } from '../../envelope/index.ts';
import { object } from '../event/loose.ts';

const objects = (value: unknown): JsonObject[] =>
  Array.isArray(value) ? value.map(object).filter((one) => !!one) : [];

export function fromDisplayForm(shown: JsonObject): JsonObject {
  const entries = new Map(objects(shown.entries).map(({ type, data }) => [type, object(data)]));
  const tags = new Map(objects(shown.tags).map(({ key, value }) => [key, value]));
  const withStacks = (type: string): JsonObject[] =>
    objects(entries.get(type)?.values).map((value) => ({
      ...value,
      thread_id: value.threadId,
      raw_type: value.rawType,
      raw_module: value.rawModule,
      raw_value: value.rawValue,
      stacktrace: stackOf(value.stacktrace),
      raw_stacktrace: stackOf(value.rawStacktrace),
    }));
  const request = entries.get('request');

  return {
    event_id: shown.eventID,
    timestamp: shown.dateCreated,
    platform: shown.platform,
    level: tags.get('level'),
    environment: tags.get('environment'),
    transaction: tags.get('transaction'),
    logger: tags.get('logger'),
    release: object(shown.release)?.version,
    dist: shown.dist,
    tags: [...tags],
    user: shown.user,
    sdk: shown.sdk,
    contexts: shown.contexts,
    extra: shown.context,
    logentry:
      entries.get('message') ??
      (entries.has('exception') ? undefined : { formatted: shown.message || shown.title }),
    exception: withStacks('exception'),
    threads: withStacks('threads'),
    breadcrumbs: entries.get('breadcrumbs'),
    request: request && { ...request, query_string: request.query },
    debug_meta: entries.get('debugmeta'),
  };
}

function stackOf(stack: unknown): JsonObject | undefined {
  const frames = objects(object(stack)?.frames).map((frame) => {
    const lines = (Array.isArray(frame.context) ? frame.context : []).filter(Array.isArray);
    const side = (sign: number): unknown[] =>
      lines.filter(([number]) => Math.sign(number - Number(frame.lineNo)) === sign).map(([, text]) => text);
    return {
      ...frame,
      abs_path: frame.absPath,
      lineno: frame.lineNo,
      colno: frame.colNo,
      in_app: frame.inApp,
      instruction_addr: frame.instructionAddr,
      pre_context: side(-1),
      context_line: side(0)[0],
      post_context: side(1),
    };
  });
  return frames.length > 0 ? { frames } : undefined;
}

/** A stored event as its SDK sent it, before Sentry's source maps or ProGuard mapping. Null where that is no different. */
export function unmapped(event: JsonObject): JsonObject | null {
  const valuesOf = (list: unknown): JsonObject[] => objects(object(list)?.values ?? list);
  const [exception, threads] = [valuesOf(event.exception), valuesOf(event.threads)];
  if (![...exception, ...threads].some(({ raw_stacktrace, raw_type }) => raw_stacktrace || raw_type))
    return null;
  const asSent = (value: JsonObject): JsonObject => ({
    ...value,
    // An obfuscated class may have had no package.
    ...(value.raw_type ? { type: value.raw_type, module: value.raw_module } : {}),
    value: value.raw_value ?? value.value,
    stacktrace: value.raw_stacktrace ?? value.stacktrace,
  });
  return { ...event, exception: exception.map(asSent), threads: threads.map(asSent) };
}
