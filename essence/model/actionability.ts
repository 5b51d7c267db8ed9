import type { Frame, IssueFacts } from './facts.ts';
import { faultFrame, isMinified } from './stack.ts';

interface Signal {
  name: string;
  /** In hundredths. They add up to 100. */
  weight: number;
  holds(facts: IssueFacts, fault: Frame | undefined): boolean;
}

const readable = (fault: Frame | undefined): boolean => fault?.line != null && !isMinified(fault);

export const ACTIONABILITY_SIGNALS: Signal[] = [
  { name: 'The fault frame is in-app', weight: 25, holds: (_, fault) => fault?.inApp === true },
  { name: 'It has its original source', weight: 25, holds: (_, fault) => readable(fault) && !!fault?.source },
  { name: 'It has a line that is not minified', weight: 15, holds: (_, fault) => readable(fault) },
  { name: 'There is a message', weight: 5, holds: ({ event }) => !!event.exceptions[0].value },
  { name: 'There are breadcrumbs', weight: 10, holds: ({ event }) => event.breadcrumbs.length > 0 },
  {
    name: 'There is a trace or a log',
    weight: 5,
    holds: ({ spans, logs }) => spans.length + logs.length > 0,
  },
  {
    name: 'There is a suspect commit, deploy or posted change',
    weight: 15,
    holds: ({ suspects, changes }) => suspects.length > 0 || changes.some(({ kind }) => kind !== 'release'),
  },
];

/** How much there is to go on, from 0 to 1. */
export function actionability(facts: IssueFacts): number {
  const fault = faultFrame(facts.event.exceptions[0]);
  return (
    ACTIONABILITY_SIGNALS.reduce((sum, { weight, holds }) => sum + (holds(facts, fault) ? weight : 0), 0) /
    100
  );
}
