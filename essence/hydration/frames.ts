import type { EventFacts, Exception, Frame, UnmappedReason } from '../model/facts.ts';
import { countFrames, faultFrame } from '../model/stack.ts';
import { excerpt, markFailingLine, numberLines, place, showFrame } from '../render/frames.ts';
import { cut, join, own, plural, type Safe } from '../trust/safe.ts';
import type { Screen } from '../trust/screen.ts';
import { type Item, labelled } from './forms.ts';
import type { Hydration, Section } from './page.ts';
import { showUnresolved, UNRESOLVED } from './unresolved.ts';

const APP_RADIUS = 5;
const LINE_LENGTH = 400;
const LOCAL_LENGTH = 1000;

export const UNMAPPED: Record<UnmappedReason, Safe> = {
  'no-identity': own`The event has no debug id for this file and no release. Build with a Sentry bundler plugin or run sentry-cli sourcemaps inject, then upload.`,
  'debug-id-unknown': own`No upload has this file's debug id. Run sentry-cli sourcemaps upload on the same build.`,
  'url-unknown': own`No upload matches this URL in the event's release and dist. Upload with that --release, --dist and a --url-prefix that fits.`,
  'no-map': own`The script was uploaded without its source map. Build with source maps and upload both.`,
  'bad-map': own`The uploaded source map cannot be read. Build and upload it again.`,
  'no-mapping': own`The source map has nothing at this position. Upload the map of the build that is deployed.`,
};

export const frames: Hydration = {
  missing: ({ event }) => (allFrames(event).length === 0 ? own`no stack` : null),

  reason({ event }) {
    const all = allFrames(event);
    const { unmapped, unresolved } = faultFrame(event.exceptions[0]) ?? {};
    const lacks = unmapped ? own`no source map` : unresolved && UNRESOLVED[unresolved.reason].lacks;
    const best = lacks ?? (all.some(({ locals }) => locals) && own`locals`);
    return join([plural(countFrames(all), 'frame'), best], ', ');
  },

  sections({ event }) {
    const exceptions = event.exceptions.map((exception, index) =>
      stack(nameOf(exception, index), (screen) => showException(exception, screen), exception.frames),
    );
    const threads = event.threads.map((thread, index) =>
      stack(own`thread ${index}`, (screen) => showThread(screen.text(thread.name).value), thread.frames),
    );
    return [...exceptions, ...threads];
  },
};

function allFrames({ exceptions, threads }: EventFacts): Frame[] {
  return [...exceptions, ...threads].flatMap((owner) => owner.frames);
}

function nameOf({ link }: Exception, index: number): Safe {
  if (!link) return own`exception ${index}`;
  return own`exception ${index}, ${link.as} ${link.as === 'suppressed' ? 'by' : 'of'} ${link.parent}`;
}

function stack(name: Safe, heading: (screen: Screen) => Item, frames: Frame[]): Section {
  const fault = faultFrame({ frames });
  // The advice is long, so it stands once: on the first frame that it applies to.
  const reasonOf = ({ unmapped, unresolved }: Frame) => unmapped ?? unresolved?.reason;
  const explained = new Set(new Map(frames.toReversed().map((frame) => [reasonOf(frame), frame])).values());
  const items = frames.map(
    (frame) => (screen: Screen) =>
      showFully(frame, frame.inApp || frame === fault, explained.has(frame), screen),
  );
  return { name, trust: 'untrusted', ofEvent: true, items: [heading, ...items] };
}

function showException(exception: Exception, screen: Screen): Item {
  const { type, value } = exception;
  const fields = {
    type: type === null ? undefined : screen.name('type', type),
    value: value === null ? undefined : cut(screen.text(value).value, 300),
  };
  return { fields, lines: join([fields.type ?? own`message`, labelled('untrusted', fields.value)], ' ') };
}

function showThread(thread: Safe): Item {
  return { fields: { thread }, lines: join([own`thread`, labelled('untrusted', thread)], ' ') };
}

/** A library's frame gets its one line, and the app's get the lines around. A frame states its trust where it differs. */
function showFully(frame: Frame, central: boolean, explain: boolean, screen: Screen): Item {
  const radius = central ? APP_RADIUS : 0;
  const shown = showFrame(frame, screen, radius);
  const locals = Object.entries(frame.locals ?? {}).map(([name, value]) =>
    screen.assignment(name, value, central ? LOCAL_LENGTH : 80),
  );
  const source = excerpt(shown.source, radius, LINE_LENGTH);
  const fields = {
    file: shown.file,
    function: shown.function ?? undefined,
    line: frame.line ?? undefined,
    column: frame.column ?? undefined,
    inApp: frame.inApp,
    context: markFailingLine(source) || undefined,
    trust: shown.trust === 'untrusted' ? undefined : shown.trust,
    // Named for its label, because a frame that is `code` still has its values from the event.
    untrustedLocals: join(locals, ' ') || undefined,
    unmapped:
      frame.unmapped &&
      (explain ? own`${frame.unmapped}: ${UNMAPPED[frame.unmapped]}` : own`${frame.unmapped}`),
    offset: frame.unresolved && frame.address && screen.name('function', frame.address.offset),
    unresolved: showUnresolved(frame, screen, explain),
  };
  const where = place(place(shown.file, frame.line), frame.line === null ? null : frame.column);
  const lines = [
    join([own`  at ${where}`, shown.function, !frame.inApp && own`(library)`], ' '),
    ...numberLines(source, frame.line, shown.trust),
    fields.untrustedLocals && join([own`    locals`, labelled('untrusted', fields.untrustedLocals)], ' '),
    fields.unmapped && own`    unmapped ${fields.unmapped}`,
    fields.unresolved &&
      join([own`    unresolved`, fields.offset && own`at ${fields.offset},`, fields.unresolved], ' '),
  ];
  return { fields, lines: join(lines, '\n') };
}
