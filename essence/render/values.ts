// The runtime values that explain a bug, which the text form has room for.

import type { EventFacts, Exception, Frame, Json } from '../model/facts.ts';
import { OTHER_KEYS } from '../model/scene.ts';
import { faultFrame, isMinified, pickFrames, underlying } from '../model/stack.ts';
import { MOST } from '../model/terms.ts';
import { join, oneLine, own, type Safe } from '../trust/safe.ts';
import type { Screen } from '../trust/screen.ts';
import { localsNamed, namedFirst, namesAtFault, valuesNamed } from './evidence.ts';
import { showRequest } from './request.ts';
import { type Cause, faultRadius, type StackFrame, screenCause, screenFrame } from './subject.ts';

export interface Values {
  /** The root cause, or the first members of a group, with source. */
  causes: (Cause & { locals: Safe | null })[];
  /** The app's frames with the line that each was on, and the library's frame that threw, if one did. */
  frames: StackFrame[];
  locals: Safe | null;
  /** What the failing line or the message names, from other frames and from breadcrumbs. */
  named: Safe | null;
  request: Safe | null;
  extra: Safe | null;
  logger: Safe | null;
  message: Safe | null;
}

const MOST_MEMBERS = 3;
/** The most that one line of values may take. */
export const VALUES_LENGTH = 160;

/** What SDKs attach to every event. It describes the machine, not the bug. One event's flags would mislead, too. */
const AMBIENT = new Set(
  `app browser client_os cloud_resource culture device flags gpu memory_info nextjs os otel profile react replay response
  runtime spring threadpool_info trace unity node sys.argv`.split(/\s+/),
);

export function screenValues(event: EventFacts, reader: Screen): Values {
  const screen = reader.forEvent(event);
  const names = namesAtFault(event);
  const custom = Object.entries({ ...event.contexts, ...event.extra })
    // An empty list or object is what SDKs add when they have nothing to say, as in `arguments`.
    .filter(([key, value]) => !AMBIENT.has(key) && key !== OTHER_KEYS && (names.has(key) || !isEmpty(value)))
    .sort(([a], [b]) => Number(names.has(b)) - Number(names.has(a)));
  const show = (entries: [string, Json][]) => assignments(entries, [...names], screen);
  const locals = (frame: Frame | undefined) => show(localsNamed(frame));
  return {
    causes: underlying(event)
      .slice(0, MOST_MEMBERS)
      .map((cause) => ({ ...screenCause(cause, screen, 1), locals: locals(faultFrame(cause)) })),
    frames: frames(event.exceptions[0], screen),
    locals: locals(faultFrame(event.exceptions[0])),
    named: show(inSourceOrder(valuesNamed(event), event)),
    request: showRequest(event, screen, VALUES_LENGTH),
    extra: show(custom),
    logger: event.logger === null ? null : screen.name('logger', event.logger),
    message: event.message === null ? null : oneLine(screen.text(event.message).value),
  };
}

function frames(exception: Exception, screen: Screen): StackFrame[] {
  const fault = faultFrame(exception);
  const thrower = exception.frames.find(({ runtime }) => !runtime);
  const telling = exception.frames
    .filter((frame) => frame.inApp || frame === thrower || !fault?.inApp)
    // A one-line callback and the call that runs it would read the same.
    .filter((frame, index, all) => frame === fault || !isSameLine(frame, all[index - 1]));
  return pickFrames({ frames: telling }, MOST.frames, false).map((frame) => {
    const radius = frame === fault ? faultRadius(exception, frame) : frame.inApp ? 0 : undefined;
    return screenFrame(frame, screen, radius);
  });
}

/** These come from all over the event. In the strict view, a sender must not choose their order. */
function inSourceOrder(entries: [string, Json][], { scene }: EventFacts): [string, Json][] {
  return scene ? entries.toSorted(([a], [b]) => scene.keys.indexOf(a) - scene.keys.indexOf(b)) : entries;
}

function isEmpty(value: Json): boolean {
  return typeof value === 'object' && value !== null && Object.keys(value).length === 0;
}

function isSameLine(frame: Frame, other: Frame | undefined): boolean {
  return frame.line !== null && frame.line === other?.line && frame.file === other.file && !isMinified(frame);
}

function assignments(entries: [string, Json][], names: string[], screen: Screen): Safe | null {
  let shown = own``;
  for (const [key, value] of entries) {
    if (shown.length > VALUES_LENGTH) break;
    shown = join([shown, screen.assignment(key, namedFirst(value, names), VALUES_LENGTH)], ' ');
  }
  return shown || null;
}
