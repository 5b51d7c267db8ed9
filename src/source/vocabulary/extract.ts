// Reads what the strict view may show out of a project's files.

import { isProjectSource } from '../../../essence/strict/files.ts';
import { tokens, withoutComments } from '../../../essence/strict/lexer.ts';
import { type Table, tableOf } from '../../../essence/strict/table.ts';
import { ANY_HOLE, HOLE, ownWords, unwrap } from '../../../essence/strict/template.ts';
import { entry } from '../../../essence/strict/vocabulary.ts';
import { dependenciesOf, isManifest } from './dependencies.ts';
import { holeFor, templateOf, unescaped } from './literals.ts';
import { IS_SQL, sqlNames } from './sql.ts';

export interface SourceFile {
  path: string;
  /** Left out for a file of which only the path counts. */
  text?: string;
}

const CHAIN =
  /(?<![\p{L}\p{N}_$])[\p{L}_$][\p{L}\p{N}_$]*(?:(?:[?!]?\.|::|->|\\)[\p{L}_$][\p{L}\p{N}_$]*)*/gu;
const LINK = /(\.|::|->|\\)/;
const LONGEST_CHAIN = 6;
const LONGEST_NAME = 120;
/** A literal of several words is a name only so that a near miss of it can be told. */
const LONGEST_PHRASE = 40;
const LONGEST_TEMPLATE = 1000;
const UNPRINTABLE = /[\p{Cc}\p{Cs}‹›]/u;

/** The operators that join strings: `+`, and those of PHP, Lua and Elixir. Python and C need none. */
const JOIN = String.raw`(?:\+|(?<=\s)(?:\.\.?|<>)|\.(?=[\s$]))`;
const OPERAND = String.raw`(?:[^,;()[\]{}?:=]|::|\?\.|\((?:[^()]|\([^()]*\))*\)|\[[^[\]]*\])+?`;
const BETWEEN = new RegExp(String.raw`^\s*(?:${JOIN}(?:(${OPERAND})(?:\+|\.\.?|<>))?)?\s*$`);
const JOINS_NEXT = new RegExp(String.raw`^\s*${JOIN}\s*([\w$.>-]*)`);
const JOINS_LAST = /([\w$.>-]*)[\s)\]]*(?:\+|\s\.\.?|<>)\s*$/;
/** These put a space between their arguments. */
const PRINTS = /\b(?:console\.\w+|print|Println)\(\s*$/;
const LONGEST_OPERAND = 120;

/** A page or handler that a framework finds by its path: `app/(shop)/cart/[id]/page.tsx`. */
const ROUTE_FILE =
  /(?:^|\/)(?:app|pages|routes)((?:\/[^/]+)*?)(?:\/(?:\+?page|route|\+server|index))?\.(?:[jt]sx?|vue|svelte|astro)$/;

/** The vocabulary of some files. Tests, fixtures, docs and comments add nothing to it. */
export function vocabularyOf(files: Iterable<SourceFile>): Table {
  const found = { chains: new Set<string>(), literals: new Set<string>() };
  const lines: string[] = [];
  const add = (kind: keyof typeof entry, text: string): void => {
    if (
      !UNPRINTABLE.test(
        text
          .split(ANY_HOLE)
          .filter((_, index) => index % 2 === 0)
          .join(''),
      )
    )
      lines.push(entry[kind](text));
  };

  for (const { path, text } of files) {
    if (!isProjectSource(path)) continue;
    add('path', path);
    const route = ROUTE_FILE.exec(path)?.[1]?.replace(/\/\([^/]*\)/g, '');
    if (route) found.literals.add(route);
    if (text === undefined) continue;
    if (isManifest(path)) for (const name of dependenciesOf(text, path)) add('dependency', name);
    else if (/\.sql$/i.test(path))
      for (const name of sqlNames(withoutComments(text, path))) found.chains.add(name);
    else scan(text, path, found);
  }

  for (const literal of found.literals) {
    if (IS_SQL.test(literal))
      for (const name of sqlNames(withoutComments(literal, '.sql'))) found.chains.add(name);
    const text = literal.length <= LONGEST_TEMPLATE ? unwrap(literal).replaceAll('\t', ' ') : '';
    if (!/\p{L}/u.test(text)) continue;
    const phrase = text.includes(' ');
    if (!ANY_HOLE.test(text) && text.length <= (phrase ? LONGEST_PHRASE : LONGEST_NAME)) add('name', text);
    const template = templateOf(text);
    if (ownWords(template).length === 0 || !(phrase || ANY_HOLE.test(template))) continue;
    add('template', template);
    // A request's path, without the host that comes from a setting, or the query.
    const [path] = phrase ? [] : (/(?<=^.?)\/[^?]+/.exec(template) ?? []);
    if (path && ownWords(path).length > 0) add(ANY_HOLE.test(path) ? 'template' : 'name', path);
  }
  for (const name of partsOf(found.chains)) lines.push(entry.name(name));
  return tableOf(lines);
}

/** Each identifier of the chains, and each stretch of them. */
function partsOf(chains: Set<string>): Set<string> {
  const names = new Set<string>();
  for (const chain of chains) {
    if (chain.length > LONGEST_NAME) continue;
    const parts = chain.replace(/[?!]/g, '').split(LINK);
    for (let first = 0; first < parts.length; first += 2) {
      let name = parts[first] as string;
      names.add(name).add(name.replace(/^\$(?=.)/, ''));
      for (let last = first + 2; last < Math.min(parts.length, first + 2 * LONGEST_CHAIN); last += 2) {
        name += `${parts[last - 1]}${parts[last]}`;
        names.add(name);
      }
    }
  }
  return names;
}

function scan(text: string, path: string, found: Record<'chains' | 'literals', Set<string>>): void {
  /** The strings that are being joined, as one, and whether they are a print call's first argument. */
  let joined: { text: string; printed: boolean } | undefined;
  let code = '';
  let at = 0;

  function takeCode(next?: string): void {
    for (const chain of code.match(CHAIN) ?? []) found.chains.add(chain);
    const between = joined && next !== undefined && code.length <= LONGEST_OPERAND && BETWEEN.exec(code);
    if (joined && between) joined.text += (between[1]?.trim() ? holeFor(between[1]) : '') + next;
    else {
      if (joined) found.literals.add(joined.text + endingOf(code, joined.printed));
      const end = code.slice(-40);
      const operand = /[+.>]\s*$/.test(end) ? JOINS_LAST.exec(end)?.[1] : undefined;
      const start = operand === undefined ? '' : holeFor(operand);
      joined = next === undefined ? undefined : { text: start + next, printed: PRINTS.test(end) };
    }
    code = '';
  }

  for (const token of tokens(text, path)) {
    code += `${text.slice(at, token.start)}${token.is === 'comment' ? ' ' : ''}`;
    at = token.end;
    if (token.is === 'comment') continue;
    const parts = token.parts.map((part, index) => {
      if (index % 2 === 0) return token.raw || !part.includes('\\') ? part : unescaped(part);
      scan(part, path, found);
      return holeFor(part);
    });
    const literal = parts.join('');
    found.literals.add(literal);
    takeCode(literal);
  }
  code += text.slice(at);
  takeCode();
}

/** The hole that the code after a string adds to it, if any. */
function endingOf(code: string, printed: boolean): string {
  if (printed && code.startsWith(',')) return ` ${HOLE.value}`;
  const operand = JOINS_NEXT.exec(code)?.[1];
  return operand === undefined ? '' : holeFor(operand);
}
