import { type Loose, MESSAGE_LENGTH, name, object, text, values } from '../loose.ts';
import type { Pass } from '../model.ts';
import { type PrintedException, type PrintedStack, parseStack, shortType } from '../printed/index.ts';
import { hasFrames } from '../stack.ts';

/** Unlike `ENOENT` or `23505`, which OpenTelemetry for JavaScript sends as the type of an error that has a code. */
const CLASS_NAME = /^[A-Z][A-Z\d]*[a-z]/;

/** A stack that came as text, in the place of an exception's frames or inside a message, becomes exceptions with frames. */
export const printedStack: Pass = (raw, event) => {
  const [stated = {}, ...linked] = values(raw.exception);
  if (linked.length > 0) return;
  const platform = event.platform === 'javascript' ? 'node' : event.platform;
  const keepText = (key: string, printed: string): void => {
    raw.extra = { ...object(raw.extra), [key]: printed };
  };

  if (typeof stated.stacktrace === 'string') {
    const message = typeof stated.value === 'string' ? stated.value : null;
    const stack = parseStack(stated.stacktrace, { platform, message });
    if (stack) {
      const code = name(stated.type);
      const isCode = stack.platform === 'node' && stack.exceptions[0].type && !CLASS_NAME.test(code ?? '');
      if (isCode && code && code !== stack.exceptions[0].type) event.tags['error.code'] ??= code;
      raw.exception = asSent(stack, { ...stated, type: isCode ? null : stated.type });
      return;
    }
    event.notes.push('stack: its text could not be parsed, and is kept under extra');
    event.tags.stack = 'unparsed';
    return keepText('unparsed_stack', stated.stacktrace);
  }

  // The stack that an SDK adds to a message only shows where it was logged.
  if (stated.type && hasFrames(stated.stacktrace) && !object(stated.mechanism)?.synthetic) return;
  const message = text(stated.value, MESSAGE_LENGTH) ?? event.message;
  const stack = message?.includes('\n') ? parseStack(message, { platform }) : null;
  if (!message || !stack || !isConvincing(stack)) return;
  const [{ type }] = stack.exceptions;
  raw.exception = asSent(stack, { type: type ? null : stated.type, mechanism: stated.mechanism });
  keepText('whole_message', message);
  if (event.message !== message) return;
  const [firstLine = ''] = message.split('\n', 1);
  event.message = /Traceback \(/.test(firstLine) || (type && firstLine.includes(type)) ? null : firstLine;
};

/** One line of prose can look like a frame. */
function isConvincing({ exceptions }: PrintedStack): boolean {
  const placed = exceptions.flatMap(({ frames }) => frames).filter(({ lineno }) => lineno).length;
  return placed >= (/Error$|Exception$/.test(exceptions[0].type ?? '') ? 1 : 2);
}

/** As an SDK lists them. What the sender `stated` of the reported exception holds over what was printed. */
function asSent({ platform, exceptions }: PrintedStack, stated: Loose): Loose[] {
  const entry = ({ type, module, value, frames, link }: PrintedException, index: number): Loose => ({
    type,
    module,
    value,
    stacktrace: { frames: frames.map((frame) => ({ ...frame, platform })).reverse() },
    mechanism: {
      exception_id: index,
      parent_id: link?.parent,
      source: link?.as === 'member' ? `members[${index}]` : link?.as,
      handled: link ? undefined : object(stated.mechanism)?.handled,
    },
  });
  const [reported = {}, ...linked] = exceptions.map(entry);
  const type = name(stated.type, 1024);
  if (type && shortType(type) !== shortType(exceptions[0].type))
    Object.assign(reported, { type, module: null });
  reported.value = stated.value ?? reported.value;
  return [reported, ...linked].reverse();
}
