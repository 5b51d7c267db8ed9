// Reads what someone typed or pasted into a search. It does no I/O.
import { unquote } from '../../../../api/pasted.ts';
import { parseEventId } from '../../../../envelope/index.ts';
import { isLibraryPath } from '../../../event/paths.ts';
import { type PrintedFrame, parseFrame, parseStack } from '../../../event/printed/index.ts';
import { FLAG_PREFIX } from '../../../event/traits.ts';

/** `key:value`, or `!key:value`. A `*` in the value stands for any text. */
export interface Term {
  key: string;
  value: string;
  negated: boolean;
  /** As it was typed, for a key that turns out to be none. */
  typed: string;
}

export interface Query {
  /** The id of an event or a trace. */
  hexId?: string;
  /** What may be an issue's id or short id. If it names none, the rest of the query counts. */
  issue?: string;
  /** A page or route of the app, without its query string. */
  url?: { address: string; path: string };
  terms: Term[];
  /** In lower case. */
  words: string[];
  /** It has `OR`, which is not supported. */
  hasOr?: boolean;
}

const MOST_WORDS = 12;
const MOST_TERMS = 8;

/** Sentry's names for keys that have another here. */
const ALIASES = new Map(
  Object.entries({
    'browser.name': 'browser',
    'os.name': 'os',
    'user.id': 'user',
    'user.email': 'user',
    'user.username': 'user',
    'trace.id': 'trace',
    'event.id': 'id',
    'first-release': 'firstRelease',
    'release.version': 'release',
    env: 'environment',
  }),
);
/** Sentry's keys for what is searched here as words. */
const WORD_KEYS = ['message', 'title', 'error.type', 'error.value', 'stack.filename', 'stack.function'];

const TOKEN = /(?:[^\s"“”]+[:=])?["“][^"“”]*["”]|[^\s"“”]+/g;
/** Neither a URL, a drive's path nor a qualified name such as `Billing::Invoice`. Only a flag's value may follow an `=`. */
const TERM =
  /^(!?)(?:tags\[([^\]]+)\]|(?:flags\[([^\]]+)\]|flag:([^:=]+))|([a-z_][\w.-]+))(?:(?::|(?<=^!?flag.*)=)(?!:|\/\/|\\)(.+))?$/i;
/** A `sentry-trace` or `traceparent` header. */
const TRACE_HEADER = /^(?:00-)?([\da-f]{32})-[\da-f]{16}(?:-\d+)?$/i;
const ISSUE_PATH = /^(?!\/organizations\/).*?\/issues\/([\w-]+)/;
const FILE_AND_LINE = /\.\w+(?::\d+){1,2}$/;

/** What names a file, besides the frames of the languages whose stacks are parsed: PHP's frames, and a script's address. */
const FILE_LINES = [/^#\d+ (\S+?)\(\d+\): /, /^(https?:\/\/\S+\.[cm]?js)(?::\d+){1,2}$/];
const ERROR_LINE = /^(?:Uncaught (?:\(in promise\) )?)?[\w.$\\:]*(?:Error|Exception)\b/;

export function parseQuery(typed = ''): Query {
  const whole = unquote(typed);
  const hexId = parseEventId(TRACE_HEADER.exec(whole)?.[1] ?? whole);
  if (hexId !== null) return { hexId, terms: [], words: [] };

  const lines = typed.split('\n').map((line) => line.trim());
  const frames = lines.flatMap((line) => frameIn(line) ?? []);
  if (frames.length > 0) return { terms: [], words: wordsOfStack(typed, lines, frames) };

  const url = /^https?:\/\/\S+$/i.test(whole) ? URL.parse(whole) : null;
  if (url) return parseUrl(url);

  const query: Query = { issue: /^[\w-]+-\d+$|^#\d+$/.test(whole) ? whole : undefined, terms: [], words: [] };
  for (const token of withoutPreamble(typed).match(TOKEN) ?? []) {
    const term = parseTerm(token);
    if (token === 'OR') query.hasOr = true;
    else if (!term) query.words.push(...(token === 'AND' ? [] : wordsOf(token)));
    else if (WORD_KEYS.includes(term.key) && !term.negated) query.words.push(...wordsOf(term.value));
    else query.terms.push(term);
  }
  return { ...query, terms: query.terms.slice(0, MOST_TERMS), words: query.words.slice(0, MOST_WORDS) };
}

function parseUrl({ origin, hostname, pathname: path }: URL): Query {
  const issue = hostname.endsWith('sentry.io') ? undefined : ISSUE_PATH.exec(path)?.[1];
  return { issue, url: { address: origin + path, path }, terms: [], words: [] };
}

function parseTerm(typed: string): Term | undefined {
  const [, not, tag, indexedFlag, namedFlag, plain, stated] = TERM.exec(typed) ?? [];
  const flag = indexedFlag ?? namedFlag;
  const key = flag ? FLAG_PREFIX + flag : (tag ?? ALIASES.get(plain ?? '') ?? plain);
  const value = stated === undefined ? flag && 'true' : unquote(stated);
  if (!key || !value || (!flag && FILE_AND_LINE.test(typed) && key.includes('.'))) return undefined;
  const negated = not === '!';
  return key === 'has'
    ? { key: ALIASES.get(value) ?? value, value: '*', negated, typed }
    : { key, value, negated, typed };
}

function frameIn(line: string): PrintedFrame | undefined {
  const filename = FILE_LINES.map((form) => form.exec(line)?.[1]).find(Boolean);
  return filename ? { filename } : parseFrame(line);
}

/** The error's own line if it came along, else the innermost of the app's frames. */
function wordsOfStack(typed: string, lines: string[], loose: PrintedFrame[]): string[] {
  const { type, value = '', frames = [] } = parseStack(typed)?.exceptions[0] ?? {};
  // The last line that names an error comes first, since in a chain it is the cause, which an issue is named for.
  const error =
    lines.findLast((line) => ERROR_LINE.test(line)) ??
    (type && value && `${type === 'panic' ? '' : type} ${value.split('\n', 1)[0]}`);
  if (error) return wordsOf(withoutPreamble(error)).slice(0, MOST_WORDS);
  const all = frames.length > 0 ? frames : loose;
  const own = all.find(
    ({ filename = '', in_app }) => in_app !== false && /\.\w/.test(filename) && !isLibraryPath(filename),
  );
  const { filename: file = '', function: name = '' } = own ?? all[0] ?? {};
  // Without its folder and extension, so that `dist/tax.js` also finds `src/tax.ts`.
  const stem = /([^/\\]+\.)\w+(?:\?.*)?$/.exec(file)?.[1];
  const method = /[\p{L}\p{N}_$]+(?=[?!]?$)/u.exec(name)?.[0];
  return [stem, method].flatMap((word) => word?.toLowerCase() ?? []);
}

/** Consoles and loggers put words of their own before an error, and its package before its type. */
function withoutPreamble(line: string): string {
  return line
    .replace(/^(?:Uncaught (?:\(in promise\) )?|Caused by: |Exception in thread "[^"]*" )(?=\S+:)/, '')
    .replace(/^(?:\w+[.\\])+(?=\w+: )/, '');
}

/** Without the marks around them. A path loses its line number, and all but the folder and file that every deploy shares. */
export function wordsOf(text: string): string[] {
  return text
    .toLowerCase()
    .replaceAll('\\', '/')
    .split(/[\s"“”\0]+/)
    .map((word) =>
      word
        .replace(/^['‘`([{<*]+|['’`)\]}>,.:;*]+$/g, '')
        .replace(/(?<=\.\w+)(:\d+){1,2}$/, '')
        .replace(/^(?:\/|\.\/|[a-z]:\/)(?:.*\/(?=[^/]+\/[^/]+\.\w+$))?/, ''),
    )
    .filter(Boolean);
}
