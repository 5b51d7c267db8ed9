// Reads a stack that a runtime printed as text, in time linear in its length.
import { dotnet } from './dotnet.ts';
import { go } from './go.ts';
import { java } from './java.ts';
import { javascript } from './javascript.ts';
import type { Language, Printed, PrintedFrame } from './language.ts';
import { python } from './python.ts';
import { ruby } from './ruby.ts';

export type { PrintedFrame };

export interface PrintedException extends Omit<Printed, 'cause' | 'members'> {
  /** How it hangs from an earlier entry of the list. */
  link?: { parent: number; as: 'cause' | 'member' };
}

export interface PrintedStack {
  platform: string;
  /** The reported one first. */
  exceptions: [PrintedException, ...PrintedException[]];
}

const LANGUAGES: Language[] = [python, java, dotnet, javascript, go, ruby];

/** A stack of a thousand frames is a fifth of this. */
export const STACK_LENGTH = 512 * 1024;
const MOST_LINES = 10_000;
const MOST_EXCEPTIONS = 100;
/** Stands for the message while the stack is read. */
const MESSAGE = '\ufffc';
/** Each wrapper may repeat a message. */
const MOST_REPEATS = 20;
/** How much of the message is compared first, at each place where it may be. */
const GLANCE = 100;

/**
 * Gives null for text without a frame. `platform` is the language to try first. `message` is the reported exception's, which
 * an app's user may have chosen. Where it is known, no line of it is taken for a frame or a cause.
 */
export function parseStack(
  printed: string,
  { platform, message }: { platform?: string | null; message?: string | null } = {},
): PrintedStack | null {
  const text = withNewlines(printed.slice(0, STACK_LENGTH)).replaceAll(MESSAGE, '\ufffd');
  const said = withNewlines(message ?? '');
  const lines = (/\n|--->/.test(said) ? withoutMessage(text, said) : text)?.split('\n', MOST_LINES);
  if (!lines) return null;

  let best: { language: Language; exceptions: PrintedStack['exceptions']; frames: number } | undefined;
  const expected = LANGUAGES.filter((language) => language.platform === platform);
  for (const language of new Set([...expected, ...LANGUAGES])) {
    const exceptions = flatten(language.read(lines));
    const frames = exceptions.reduce((sum, { frames }) => sum + frames.length, 0);
    if (frames > (best?.frames ?? 0)) best = { language, exceptions, frames };
    if (best && expected.includes(best.language)) break;
  }
  if (!best) return null;

  for (const exception of best.exceptions) exception.value = exception.value?.replace(MESSAGE, () => said);
  return { platform: best.language.platform, exceptions: best.exceptions };
}

/** One line of a stack in any language, without the space around it. */
export function parseFrame(line: string): PrintedFrame | undefined {
  return LANGUAGES.map(({ frameOf }) => frameOf(line)).find(Boolean);
}

/** A type without its module or the classes around it, which its spellings all share. */
export function shortType(type: string | null | undefined): string {
  return type?.split(/[.$:+]/).at(-1) ?? '';
}

/** A regular expression's dot stops at the rarer line breaks too, and they end no line of a stack. */
const withNewlines = (text: string): string =>
  text.replaceAll('\r\n', '\n').replace(/[\r\u2028\u2029]/g, ' ');

/** Gives null where too many places start like the message, as only one that was made to hide itself does. */
function withoutMessage(text: string, message: string): string | null {
  const [firstLine = ''] = message.split('\n', 1);
  const otherLines = message.slice(firstLine.length);
  // A limit on the stack's length may have ended it inside the message.
  const isAt = (at: number, part: string): boolean => part.startsWith(text.slice(at, at + part.length));
  const start = `: ${firstLine.slice(0, GLANCE)}`;

  let [kept, from, compared] = ['', 0, 0];
  for (let at = text.indexOf(start); at >= 0; at = text.indexOf(start, Math.max(from, at + 1))) {
    // Ruby puts the type at the end of the message's first line.
    const lineEnd = at + 2 + firstLine.length;
    const type = /^ \([A-Z][\w:]*\)/.exec(text.slice(lineEnd, lineEnd + GLANCE))?.[0] ?? '';
    if (!isAt(lineEnd + type.length, otherLines.slice(0, GLANCE))) continue;
    if (++compared > MOST_REPEATS) return null;
    if (!isAt(at + 2, firstLine) || !isAt(lineEnd + type.length, otherLines)) continue;
    kept += `${text.slice(from, at)}: ${MESSAGE}${type}`;
    from = lineEnd + type.length + otherLines.length;
  }
  return kept + text.slice(from);
}

function flatten(reported: Printed): PrintedStack['exceptions'] {
  const tree: [Printed, PrintedException['link']][] = [[reported, undefined]];
  for (const [parent, [{ cause, members = [] }]] of tree.entries()) {
    if (cause) tree.push([cause, { parent, as: 'cause' }]);
    for (const member of members) tree.push([member, { parent, as: 'member' }]);
  }
  return tree.slice(0, MOST_EXCEPTIONS).map(([{ type, module, value, frames }, link]) => ({
    type,
    module,
    value,
    frames,
    link,
  })) as PrintedStack['exceptions'];
}
