// Puts the relay's entry into an agent's settings, and leaves the rest of the text as it is, comments included.

import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify, type ParseError, parse as parseJsonc, printParseErrorCode } from 'jsonc-parser';
import { parse as parseToml, stringify as stringifyToml, TomlError } from 'smol-toml';
import { Problem } from '../../problem.ts';

/** How an agent reaches the relay. */
export interface Connection {
  url: string;
  /** The environment variable that holds its token. With OAuth there is none. */
  variable?: string;
}

type Table = Record<string, unknown>;

const SERVER = 'essence';
/** What an entry that started the stdio bridge had, and one with a URL must not. */
const STDIO_KEYS = ['command', 'args', 'env'];
const OUR_VARIABLE = /\bESSENCE_TOKEN_\w+/;

export const variableOf = (slug: string): string => `ESSENCE_TOKEN_${slug.toUpperCase().replace(/\W/g, '_')}`;

const isTable = (value: unknown): value is Table =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** A fault of the file, in words that follow its name. */
const refusal = (fault: string): Problem => new Problem('bad_request', fault);

/** `reference` is how this client's file names an environment variable. */
export function withJsonEntry(
  given: string,
  { url, variable }: Connection,
  reference: (variable: string) => string,
): string {
  const errors: ParseError[] = [];
  const read = (json: string): unknown =>
    parseJsonc(json, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const settings = read(given) ?? {};
  if (errors[0]) {
    const line = given.slice(0, errors[0].offset).split('\n').length;
    throw refusal(`is not valid JSON (${printParseErrorCode(errors[0].error)} on line ${line})`);
  }
  if (!isTable(settings) || !isTable(settings.mcpServers ?? {}))
    throw refusal('must hold an object, in which mcpServers is an object too');

  const indent = /^[ \t]+(?=")/m.exec(given)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  let text = given;
  const at = (path: string[]): unknown =>
    path.reduce((value, key) => (isTable(value) ? value[key] : undefined), read(text));
  const set = (path: string[], value: unknown): void => {
    // A new key goes first: after the last one, it would come between that and the comment on its line.
    const options = { formattingOptions, getInsertionIndex: () => 0 };
    if (at(path) !== value) text = applyEdits(text, modify(text, path, value, options));
  };

  const entry = ['mcpServers', SERVER];
  const headers = [...entry, 'headers'];
  const header = variable && `Bearer ${reference(variable)}`;
  const fresh = { type: 'http', url, headers: header && { Authorization: header } };
  // The parser edits only in a text that has a value.
  if (read(given) === undefined)
    return `${given.trim() && `${given.trimEnd()}\n`}${JSON.stringify({ mcpServers: { [SERVER]: fresh } }, null, 2)}\n`;

  if (!isTable(at(['mcpServers']))) set(['mcpServers'], { [SERVER]: fresh });
  else if (!isTable(at(entry))) set(entry, fresh);
  for (const key of STDIO_KEYS) set([...entry, key], undefined);
  set([...entry, 'url'], url);
  set([...entry, 'type'], 'http');
  if (header && !isTable(at(headers))) set(headers, {});
  if (header || OUR_VARIABLE.test(String(at([...headers, 'Authorization']))))
    set([...headers, 'Authorization'], header);
  if (at([...entry, 'url']) !== url) throw refusal('has the same key twice');
  return text;
}

export function withTomlEntry(given: string, { url, variable }: Connection): string {
  const old = entryIn(given);
  const kept = Object.entries(old ?? {}).filter(
    ([key, value]) =>
      !STDIO_KEYS.includes(key) && !(key === 'bearer_token_env_var' && OUR_VARIABLE.test(String(value))),
  );
  const wanted: Table = {
    ...Object.fromEntries(kept),
    url,
    ...(variable && { bearer_token_env_var: variable }),
  };
  const isWanted = (entry: Table | undefined): boolean => isDeepStrictEqual({ ...entry }, wanted);
  if (isWanted(old)) return given;

  const newline = given.includes('\r\n') ? '\r\n' : '\n';
  const header = `[mcp_servers.${SERVER}]`;
  const lines = given.split(newline);
  if (!old) {
    if (lines.at(-1) === '') lines.pop();
    lines.push(...(lines.at(-1)?.trim() ? [''] : []), header, '');
  }
  const start = lines.findIndex((line) => line.replace(/[\s"']/g, '').startsWith(header));
  for (const key of ['bearer_token_env_var', 'url', ...STDIO_KEYS])
    if (start >= 0 && wanted[key] !== old?.[key]) setKey(lines, start, key, wanted[key]);

  // TOML has other ways to write a table, so only reading the result shows that these lines were the entry.
  const text = lines.join(newline);
  try {
    if (isWanted(entryIn(text))) return text;
  } catch {}
  throw refusal(
    `has its MCP servers in a form that cannot be edited. Write each as a table, such as ${header}`,
  );
}

function entryIn(toml: string): Table | undefined {
  try {
    const entry = (parseToml(toml, { integersAsBigInt: 'asNeeded' }).mcp_servers as Table | undefined)?.[
      SERVER
    ];
    return isTable(entry) ? entry : undefined;
  } catch (error) {
    throw error instanceof TomlError ? refusal(`is not valid TOML (line ${error.line})`) : error;
  }
}

/** Sets a key of the table whose header is at `start`, or removes it. A comment behind a changed string stays. */
function setKey(lines: string[], start: number, key: string, value: unknown): void {
  const next = lines.findIndex(
    (line, index) => index > start && new RegExp(`^\\s*(\\[|${key}\\s*=)`).test(line),
  );
  const old = lines[next]?.trim().startsWith(key) ? lines[next] : undefined;
  const comment = /^[^=]*=\s*(?:"[^"]*"|'[^']*')(\s*#.*)$/.exec(old ?? '')?.[1] ?? '';
  const line = (value === undefined ? comment : stringifyToml({ [key]: value }).trim() + comment).trim();
  lines.splice(old ? next : start + 1, old ? 1 : 0, ...(line ? [line] : []));
}
