import type { Data, Json, Source } from '../../essence/model/facts.ts';
import { addressOf, hexAddress, readAddress } from './addresses.ts';
import { array, data, type Loose, name, object, storable, values, whole } from './loose.ts';
import type { EventFrame } from './model.ts';
import { displayPath, isLibraryPath } from './paths.ts';
import type { SdkHabits } from './sdks.ts';

/** A longer stack is runaway recursion, and only its two ends matter. */
const MAX_FRAMES = 1000;
const OUTERMOST_KEPT = 50;
const CONTEXT_LINES = 5;
const LINE_LENGTH = 2000;
const PATH_LENGTH = 1024;

const RUNTIME_PATH =
  /^(?:node:|internal\/.*\.js$|bun:|ext:|<anonymous>|\[native code\]$|native$|<frozen |<internal:)/;
const PLATFORM_MODULE =
  /^(?:(?:javax?|jdk|sun|kotlinx?|scala|androidx?|dalvik|libcore|jakarta|okhttp3|System|Microsoft|UnityEngine|com\.(?:android|google|sun|fasterxml)|org\.(?:apache|springframework|hibernate|eclipse|junit)|io\.(?:netty|reactivex|grpc))\.|(?:runtime|reflect|testing|net\/http)$)/;

const framesIn = (stacktrace: unknown): Loose[] =>
  values(Array.isArray(stacktrace) ? stacktrace : array(object(stacktrace)?.frames));

export const hasFrames = (stacktrace: unknown): boolean => framesIn(stacktrace).length > 0;

/** A copy of a Sentry stack trace with no more frames than are kept, each with what `replace` gives for its locals. */
export function withoutLocals(
  stacktrace: unknown,
  platform: string | null,
  note: (note: string) => void,
  replace: (locals: Data) => Data,
): Loose {
  let raw = framesIn(stacktrace);
  if (raw.length > MAX_FRAMES) {
    note(`stack: only the innermost and outermost of over ${MAX_FRAMES} frames are kept`);
    raw = [...raw.slice(0, OUTERMOST_KEPT), ...raw.slice(OUTERMOST_KEPT - MAX_FRAMES)];
  }
  const frames = raw.map((frame) => {
    if (frame.vars === undefined) return frame;
    const locals = data(frame.vars, () => note('vars: nested too deeply'));
    if (Object.keys(locals).length === 0) return { ...frame, vars: undefined };
    return {
      ...frame,
      vars: replace((name(frame.platform) ?? platform) === 'python' ? (fromRepr(locals) as Data) : locals),
    };
  });
  return { ...object(stacktrace), frames };
}

/** Reads what `withoutLocals` gave, innermost frame first. */
export function readStack(
  stacktrace: unknown,
  platform: string | null,
  choosesInApp?: SdkHabits['choosesInApp'],
): EventFrame[] {
  const raw = framesIn(stacktrace);
  const sdkDecided = raw.some((frame) => frame.in_app === true);
  const teamDecided =
    choosesInApp === 'always' ||
    (choosesInApp === 'beside-libraries' &&
      raw.some((frame) => frame.in_app === false && isLibraryPath(name(frame.abs_path, PATH_LENGTH) ?? '')));
  return raw.toReversed().map((frame, index) => {
    const address = addressOf(frame, stacktrace, index === 0);
    // One event may mix languages, as React Native's do.
    const own = name(frame.platform) ?? (address ? 'native' : platform);
    const read = readFrame(frame, own, sdkDecided);
    if (teamDecided && frame.in_app === true && !read.runtime) read.inApp = true;
    const ilOffset =
      frame.function_id != null && read.line === null ? readAddress(frame.instruction_addr) : null;
    if (ilOffset !== null) read.ilOffset = hexAddress(ilOffset);
    if (address) read.address = address;
    if ((address || own === 'java') && typeof frame.in_app === 'boolean') read.statedInApp = frame.in_app;
    return read;
  });
}

function readFrame(raw: Loose, platform: string | null, sdkDecided: boolean): EventFrame {
  const filename = name(raw.filename, PATH_LENGTH);
  const path = name(raw.abs_path, PATH_LENGTH) ?? filename;
  const module = name(raw.module) ?? undefined;
  const line = whole(raw.lineno) || null;
  // V8 writes built-ins with no position, and SDKs read all sorts of text as their file.
  const builtIn =
    line === null && (platform === 'node' || platform === 'javascript') && !/[./]\w/.test(path ?? '');
  const runtime = builtIn || RUNTIME_PATH.test(path ?? '');

  const binary = name(raw.package, PATH_LENGTH);
  const symbol = name(raw.function, PATH_LENGTH);
  const frame: EventFrame = {
    path,
    file: builtIn ? '<anonymous>' : fileOf(fromRoot(filename, path) ?? path, module, binary),
    function: functionOf(symbol),
    line,
    column: whole(raw.colno) || null,
    inApp: !runtime && isInApp(raw.in_app, sdkDecided, path, module),
    module,
    source: sourceOf(raw),
  };
  if (runtime) frame.runtime = true;
  if (binary) frame.package = binary;
  const traitMethod = symbol && traitMethodOf(symbol);
  if (traitMethod) frame.traitMethod = traitMethod;
  if (raw.vars) frame.locals = raw.vars as Data;
  return frame;
}

/** Python's SDK sends each scalar as its `repr`, so a string has quotes inside it and a number is a string. */
function fromRepr(value: Json): Json {
  if (Array.isArray(value)) return value.map(fromRepr);
  if (typeof value === 'object' && value) {
    return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, fromRepr(entry)]));
  }
  if (typeof value !== 'string') return value;
  return /^-?\d{1,12}(\.\d{1,4})?$/.test(value) ? Number(value) : value.replace(/^(['"])(.*)\1$/s, '$2');
}

/** The SDK's `in_app` is trusted, except that it is often wrong about libraries: browsers call every frame in-app. */
function isInApp(stated: unknown, sdkDecided: boolean, path: string | null, module = ''): boolean {
  if (stated === false || isLibraryPath(path ?? '')) return false;
  if (stated === true) return true;
  return !sdkDecided && path !== null && !PLATFORM_MODULE.test(module);
}

/** PHP's SDK takes the project's root off a path and leaves its slash, so `/app/` there is no deploy root. */
function fromRoot(filename: string | null, path: string | null): string | null {
  const isRelative =
    filename && path !== filename && /^[\\/].*\.php$/.test(filename) && path?.endsWith(filename);
  return isRelative ? filename.slice(1) : filename;
}

function fileOf(path: string | null, module: string | undefined, binary: string | null): string | null {
  if (path === null) return module ?? binary?.split(/[\\/]/).at(-1)?.split(',')[0] ?? null;
  // A JVM frame has a bare file name, and its folders in the class's name.
  const folders = /^[\w$]+\.(?:java|kt|scala|groovy)$/.test(path)
    ? (module?.split('.').slice(0, -1) ?? [])
    : [];
  return [...folders, displayPath(path)].join('/');
}

/** A function's name without its decoration: keywords, aliases, parameters and template arguments. */
function functionOf(decorated: string | null): string | null {
  if (decorated === null || /^(?:async )?(?:\?+|<anonymous>|<unknown>|<redacted>)$/.test(decorated))
    return null;
  if (!/[ `]|^Object\./.test(decorated)) return decorated;

  let plain = decorated
    .replace(/^(?:async )?(?:Object\.(?!<))?| \[as [^\]]*\]$/g, '')
    .replace(
      /^(?:block|rescue|ensure)(?: \(\d+ levels\))? in |^(?:(?:specialized|static|@objc|partial apply for|protocol witness for|(?:implicit )?closure #\d+(?: \(.*?\))? in) )+/,
      '',
    )
    .replace(/^anonymous fn\/\d+ in |`\d+|(?<=\))\+\([^()]*\) => \{ \}/g, '')
    .replace(/[`(]anonymous namespace['`)]/g, '(anonymous)');
  for (let previous = ''; previous !== plain; ) {
    previous = plain;
    plain = plain
      .replace(/<[^<>]*[ ,][^<>]*>/g, '<>')
      .replace(/<>(?=[^<>]*>)/g, '')
      .replace(/(?<=[\w>)])\([^()]*[ ,][^()]*\)/g, '');
  }
  return plain.replace(/ (?:const|-> .*|in conformance .*)$/, '') || null;
}

/** Rust's `<shop::Price as FromStr>::from_str` as `shop::Price::from_str`. Null for any other name. */
function traitMethodOf(symbol: string): string | null {
  const end = symbol.lastIndexOf('>::');
  const parts = /^<(?:&(?:mut )?|dyn )*([\w:]+)[^ ]*(?:, [^ ]+)* as |^[\w:]*<impl .* for &?([\w:]+)/;
  const [, self, implementor = self] = (end > 0 && parts.exec(symbol.slice(0, end))) || [];
  return implementor ? implementor + symbol.slice(end + 1) : null;
}

function sourceOf({ pre_context, context_line, post_context }: Loose): Source | undefined {
  if (typeof context_line !== 'string' || context_line.trim() === '') return undefined;
  return {
    before: array(pre_context).slice(-CONTEXT_LINES).map(sourceLine),
    line: sourceLine(context_line),
    after: array(post_context).slice(0, CONTEXT_LINES).map(sourceLine),
  };
}

function sourceLine(line: unknown): string {
  return typeof line === 'string' ? storable(line.trimEnd(), LINE_LENGTH) : '';
}
