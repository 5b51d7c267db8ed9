import { actionability } from '../model/actionability.ts';
import type { EventFacts, Exception, Frame, IssueFacts } from '../model/facts.ts';
import { faultFrame, isMinified, pickFrames, underlying } from '../model/stack.ts';
import type { BreadcrumbKind } from '../model/terms.ts';
import { MOST } from '../model/terms.ts';
import { isBlank } from '../strict/shape.ts';
import { oneLine, own, type Safe } from '../trust/safe.ts';
import type { SafeLabel, Screen } from '../trust/screen.ts';
import { isEvidence, pickSteps, showStep, steps } from './breadcrumbs.ts';
import { type ShownFrame, showFrame } from './frames.ts';
import { type Headline, headline } from './headline.ts';
import { reactMeaning } from './react-errors.ts';
import {
  type ShownChange,
  type ShownCommit,
  type ShownSimilar,
  showChange,
  showCommit,
  showSimilar,
} from './related.ts';

export type StackFrame = Pick<
  Frame,
  'line' | 'column' | 'inApp' | 'runtime' | 'symbolicated' | 'compiled'
> & {
  shown: ShownFrame;
};

export function screenFrame(frame: Frame, screen: Screen, radius?: number): StackFrame {
  const { line, column, inApp, runtime, symbolicated, compiled } = frame;
  return { line, column, inApp, runtime, symbolicated, compiled, shown: showFrame(frame, screen, radius) };
}

export interface Cause {
  type: Safe;
  value: SafeLabel;
  frame: StackFrame | undefined;
}

/** What an event gives to both forms of the essence, screened once, before any ladder cuts it. */
export interface EventSubject extends Headline {
  frames: StackFrame[];
  cause: Cause | undefined;
  breadcrumbs: {
    kind: BreadcrumbKind;
    text: SafeLabel;
    repeat: number;
    relativeMs: number;
    failed: boolean;
  }[];
  version: Safe | null;
  environment: Safe;
}

export interface Subject extends EventSubject {
  actionability: number;
  environments: Safe[];
  suspects: ShownCommit[];
  changes: ShownChange[];
  similar: ShownSimilar[];
}

const CONTEXT_RADIUS = 2;

/** How many lines around the fault's are shown. A library's neighbouring lines explain little, and React's none. */
export function faultRadius({ value }: Exception, fault: Frame): number | undefined {
  if (reactMeaning(value ?? '') && (!fault.inApp || isMinified(fault))) return undefined;
  return fault.inApp ? CONTEXT_RADIUS : 0;
}

export function screenSubject(facts: IssueFacts, screen: Screen): Subject {
  const event = screenEvent(facts.event, screen);
  const others = facts.environments
    .filter((name) => name.toLowerCase() !== facts.event.environment.toLowerCase())
    .slice(0, MOST.environments - 1);
  return {
    ...event,
    actionability: actionability(facts),
    environments: [event.environment, ...others.map((name) => screen.name('environment', name))],
    suspects: facts.suspects.slice(0, MOST.suspects).map((commit) => showCommit(commit, screen)),
    changes: facts.changes.slice(0, MOST.changes).map((change) => showChange(change, facts.began, screen)),
    similar: facts.similar.slice(0, MOST.similar).map((similar) => showSimilar(similar, screen)),
  };
}

export function screenEvent(event: EventFacts, reader: Screen): EventSubject {
  const screen = reader.forEvent(event);
  const [exception] = event.exceptions;
  const fault = faultFrame(exception);
  // Programs take the first frame for the fault, so the libraries that it called are left to `hydrate_frames`.
  const fromFault = fault ? exception.frames.slice(exception.frames.indexOf(fault)) : [];
  const [cause] = underlying(event);
  return {
    ...headline(event, screen),
    frames: pickFrames({ frames: fromFault }, MOST.frames, false).map((frame) =>
      screenFrame(frame, screen, frame === fault ? faultRadius(exception, frame) : undefined),
    ),
    cause: cause && screenCause(cause, screen),
    breadcrumbs: pickSteps(
      steps(event).filter((step) => isEvidence(step, exception.value)),
      MOST.breadcrumbs,
    )
      .map((step) => {
        const { kind, repeat, relativeMs, failed } = step;
        return { kind, text: showStep(step, screen), repeat, relativeMs, failed };
      })
      .filter(({ text }) => !isBlank(text.value)),
    version: event.release === null ? null : screen.name('release', event.release),
    environment: screen.name('environment', event.environment),
  };
}

/** A cause with its own in-app frame and, given a `radius`, that frame's source. */
export function screenCause(cause: Exception, screen: Screen, radius?: number): Cause {
  const value = screen.text(cause.value ?? '');
  const frame = cause.frames.find(({ inApp }) => inApp);
  return {
    type: cause.type === null ? own`Error` : screen.name('type', cause.type),
    value: { ...value, value: oneLine(value.value) },
    frame: frame && screenFrame(frame, screen, radius),
  };
}
