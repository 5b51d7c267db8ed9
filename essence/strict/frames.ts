// Source lines come from the project's source, without their comments, and never from the event.
import type { EventFacts, Frame, Source } from '../model/facts.ts';
import { faultFrame } from '../model/stack.ts';
import { isProjectSource } from './files.ts';
import { withoutComments } from './lexer.ts';

/** The frame with no source but the project's own. */
export function admitFrame(frame: Frame): Frame {
  const source = ownSource(frame);
  return { ...frame, source, verified: source && frame.verified };
}

/** Whether the project has the fault frame's file, line and function. Null for an event without a stack. */
export function matchesCode({ exceptions }: EventFacts): boolean | null {
  const fault = faultFrame(exceptions[0]);
  return fault ? admitFrame(fault).verified === true : null;
}

function ownSource({ file, source, tracked, verified, symbolicated, inApp }: Frame): Source | undefined {
  if (file === null || !isProjectSource(file)) return undefined;
  if (tracked || !source || !verified || !symbolicated) return tracked;
  if (!inApp) return undefined;

  // An upload's lines come without the rest of their file, so they may begin inside a comment.
  const text = [...source.before, source.line, ...source.after].join('\n');
  const opening = /^(?:(?!\/\*)[\s\S])*?\*\/(?:\s|\}|$)/.test(text) ? '/*' : '';
  const lines = withoutComments(opening + text, file).split('\n');
  const failing = source.before.length;
  return { before: lines.slice(0, failing), line: lines[failing] ?? '', after: lines.slice(failing + 1) };
}
