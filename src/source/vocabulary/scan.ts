// Takes a file's strings and names out of its code.
import { tokens } from '../../../essence/strict/lexer.ts';
import { ONE_WORD } from '../../../essence/strict/reading.ts';
import { HOLE } from '../../../essence/strict/template.ts';
import { holeFor, unescaped } from './literals.ts';

/** A string with a hole for each interpolation, and where in the file it starts. */
export interface Literal {
  text: string;
  start: number;
}

/** The operators that join strings: `+`, and those of PHP, Lua and Elixir. Python and C need none. */
const JOIN = String.raw`(?:\+|(?<=\s)(?:\.\.?|<>)|\.(?=[\s$]))`;
const OPERAND = String.raw`(?:[^,;()[\]{}?:=]|::|\?\.|\((?:[^()]|\([^()]*\))*\)|\[[^[\]]*\])+?`;
const BETWEEN = new RegExp(String.raw`^\s*(?:${JOIN}(?:(${OPERAND})(?:\+|\.\.?|<>))?)?\s*$`);
const JOINS_NEXT = new RegExp(String.raw`^\s*${JOIN}\s*([\w$.>-]*)`);
const JOINS_LAST = /([\w$.>-]*)[\s)\]]*(?:\+|\s\.\.?|<>)\s*$/;
/** These put a space between their arguments. */
const PRINTS = /\b(?:console\.\w+|print|Println)\(\s*$/;
const LONGEST_OPERAND = 120;

/** Each string, and also each row of strings and values that the code joins. */
export function literalsOf(text: string, path: string): Literal[] {
  const found: Literal[] = [];
  /** The strings that are being joined, as one, and whether they are a print call's first argument. */
  let joined: (Literal & { printed: boolean; alone: string }) | undefined;
  let code = '';
  let at = 0;

  function takeCode(next?: Literal): void {
    const between = joined && next && code.length <= LONGEST_OPERAND && BETWEEN.exec(code);
    if (joined && between) joined.text += (between[1]?.trim() ? holeFor(between[1]) : '') + next.text;
    else {
      const whole = joined && joined.text + endingOf(code, joined.printed);
      if (joined && whole && whole !== joined.alone) found.push({ text: whole, start: joined.start });
      const end = code.slice(-40);
      const operand = /[+.>]\s*$/.test(end) ? JOINS_LAST.exec(end)?.[1] : undefined;
      const lead = operand === undefined ? '' : holeFor(operand);
      joined = next && {
        text: lead + next.text,
        start: next.start,
        printed: PRINTS.test(end),
        alone: next.text,
      };
    }
    code = '';
  }

  for (const token of tokens(text, path)) {
    const { start } = token;
    code += `${text.slice(at, start)}${token.is === 'comment' ? ' ' : ''}`;
    at = token.end;
    if (token.is === 'comment') continue;
    const parts = token.parts.map((part, index) => {
      if (index % 2 === 0) return token.raw || !part.includes('\\') ? part : unescaped(part);
      if (/["'`]/.test(part)) found.push(...literalsOf(part, path).map((inner) => ({ ...inner, start })));
      return holeFor(part);
    });
    const literal = { text: parts.join(''), start };
    takeCode(literal);
    found.push(literal);
  }
  code += text.slice(at);
  takeCode();
  return found;
}

/** The hole that the code after a string adds to it, if any. */
function endingOf(code: string, printed: boolean): string {
  if (printed && code.startsWith(',')) return ` ${HOLE.value}`;
  const operand = JOINS_NEXT.exec(code)?.[1];
  return operand === undefined ? '' : holeFor(operand);
}

/** The lines of a file with only their names: no comment, and of the strings only those of one word and what is interpolated. */
export function codeLines(text: string, path: string): string[] {
  let [code, at] = ['', 0];
  for (const token of tokens(text, path)) {
    const parts = token.is === 'comment' ? [] : token.parts;
    const kept = parts.map((part, index) => {
      if (index % 2 === 1) return codeLines(part, path).join(' ');
      return parts.length === 1 && ONE_WORD.test(part) ? part : '';
    });
    code += `${text.slice(at, token.start)} ${kept.join(' ')} ${text.slice(token.start, token.end).replace(/[^\n]+/g, '')}`;
    at = token.end;
  }
  return (code + text.slice(at)).split('\n');
}

export function namesIn(code: string): string[] {
  const names: string[] = code.match(/[\p{L}_$][\p{L}\p{N}_$]*(?:-\p{L}[\p{L}\p{N}]*)*/gu) ?? [];
  // PHP and its SDK disagree on whether the `$` is part of a variable's name.
  return names
    .flatMap((name) => (/^\$\w/.test(name) ? [name, name.slice(1)] : name))
    .filter((name) => ONE_WORD.test(name));
}
