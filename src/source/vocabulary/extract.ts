// What the index holds of a file: its path, log templates, routes, types and one-word literals.

import { isProjectSource } from '../../../essence/strict/files.ts';
import { withoutComments } from '../../../essence/strict/lexer.ts';
import { ONE_WORD } from '../../../essence/strict/reading.ts';
import { entry } from '../../../essence/strict/vocabulary.ts';
import { holdsSettings } from '../git/readable.ts';
import { dependenciesOf, isManifest } from './dependencies.ts';
import { messageOf } from './literals.ts';
import { routeEntries, routesOfFile } from './routes.ts';
import { literalsOf } from './scan.ts';
import { IS_SQL, schemaNames } from './sql.ts';

export interface SourceFile {
  path: string;
  /** Left out for a file of which only the path counts. */
  text?: string;
  /** It came in a source map, so the index also keeps its text. */
  uploaded?: true;
}

/** A call whose text may come back as a breadcrumb, a log line, a span or a message. */
const LOGS =
  /(?:\b(?:console|_*\w*[lL]og(?:ger|ging)?|LOG\w*|Timber|Sentry\w*|sentry\w*|System\.(?:out|err)|fmt(?=\.F?[pP]rint))(?:\(\)|\??\.|::|->)[\w.:>()-]{0,40}?|\b(?:(?:add_?[bB]readcrumb|capture_?[mM]essage|start\w*[sS]pan|NSLog|error_log|e?print(?:ln|f)?|puts|log|debug|info|warn(?:ing)?)!?|(?:error|trace)!))(?:\(|(?= $))/g;
/** How far before a string its call may open. */
const CALL_REACH = 200;
const DECLARATION =
  /\b(?:class|struct|enum|type|exception|defmodule|record) +([A-Za-z_][\w.:]*\w)([^\n{]{0,120})/g;
const FAILURE = /(?:Error|Exception|Err|Failure|Fault|Warning|Throwable)\b/;

/** The index's lines for a file. Tests, fixtures, documents and comments add nothing. */
export function entriesOf({ path, text: written, uploaded }: SourceFile): string[] {
  if (/\p{Cc}/u.test(path) || !isProjectSource(path)) return [];
  const own = [entry.path(path), ...routesOfFile(path)];
  if (written === undefined) return own;
  if (isManifest(path)) return [...own, ...dependenciesOf(written, path).map(entry.dependency)];
  const text = withoutComments(written, path);
  if (/\.sql$/i.test(path)) return [...own, ...schemaNames(text).map(entry.schema)];

  const lines = new Set(uploaded ? [...own, ...entry.upload(path, text)] : own);
  const isSecret = holdsSettings(path);
  for (const [, name = '', parents = ''] of text.matchAll(DECLARATION))
    if (/[A-Z]/.test(name) && FAILURE.test(`${name} ${parents.replace(/=.*/, '')}`))
      lines.add(entry.type(name));

  let [line, counted] = [1, 0];
  for (const literal of literalsOf(text, path).sort((a, b) => a.start - b.start)) {
    const before = text.slice(Math.max(0, literal.start - CALL_REACH), literal.start);
    if (ONE_WORD.test(literal.text) && !isSecret) lines.add(entry.name(literal.text));
    if (!/\s/.test(literal.text))
      for (const route of routeEntries(literal.text, before, path)) lines.add(route);

    const isSql = IS_SQL.test(literal.text);
    if (isSql)
      for (const name of schemaNames(withoutComments(literal.text, '.sql'))) lines.add(entry.schema(name));
    const template = !ONE_WORD.test(literal.text) && (isSql || isLogged(before)) && messageOf(literal.text);
    if (!template) continue;
    for (; counted < literal.start; counted++) if (text[counted] === '\n') line++;
    lines.add(entry.template(template)).add(entry.logged(template, `${path}:${line}`));
  }
  return [...lines];
}

/** Whether the code before a string opens a logging call, and leaves it open. */
function isLogged(before: string): boolean {
  const call = [...before.matchAll(LOGS)].at(-1);
  if (!call) return false;
  let depth = 1;
  for (const character of before.slice(call.index + call[0].length).replace(/(["'`]).*?\1/g, ''))
    if (character === '(') depth++;
    else if (character === ')' && --depth === 0) return false;
  return true;
}
