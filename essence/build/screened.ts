// Building an essence has a slow half and a quick one. This is the slow one, which guards an issue's text and prices its
// handles. What it gives is plain JSON without a sender's raw text, so it can be stored and rendered at each read.

import type { Handle } from '../hydration/index.ts';
import { handles } from '../hydration/index.ts';
import type { IssueFacts } from '../model/facts.ts';
import { countFrames, underlying } from '../model/stack.ts';
import type { Format, Level } from '../model/terms.ts';
import { headline } from '../render/headline.ts';
import type { Notes } from '../render/notes.ts';
import type { Overview, Shares } from '../render/overview.ts';
import { screenOverview } from '../render/overview.ts';
import { shortSha, showReason, showUnchanged, tellingChanges } from '../render/related.ts';
import type { Subject } from '../render/subject.ts';
import { screenSubject } from '../render/subject.ts';
import type { Values } from '../render/values.ts';
import { screenValues } from '../render/values.ts';
import type { ViewPolicy } from '../strict/policy.ts';
import { createAnswerScreen, createScreen } from '../strict/policy.ts';
import type { Safe } from '../trust/safe.ts';
import type { SafeLabel } from '../trust/screen.ts';

export interface ScreenedIssue {
  subject: Subject;
  values: Values;
  overview: Overview;
  handles: Record<Format, Handle[]>;
  /** Whether a form shows something that was quarantined. */
  quarantined: Record<Format, boolean>;
  legend: Safe | null;
  /** In the strict view, the project's words that its sender chose, and its message without them, for lists. */
  words?: string[];
  listedValue?: SafeLabel | null;
  level: Level;
  handled: boolean | null;
  frameCount: number;
  /** The exceptions under the reported one. */
  underlying: { count: number; as: 'member' | 'cause' };
  /** What `values.request` describes. */
  occasion: 'request' | 'page' | 'transaction';
  commit: Safe | null;
  deployedAt: number | null;
  fromHead: boolean;
  /** For each of the subject's suspects, what it changed. */
  suspectReasons: (Safe | null)[];
  /** What is known of the failing line where there is no suspect. */
  unchanged: Safe | null;
  /** For each of the subject's changes, whether it is a release's deploy. */
  deploys: boolean[];
}

/** What changes from one event or decision to the next, and is added at each read. */
export interface IssueState
  extends Pick<
    IssueFacts,
    | 'issueId'
    | 'shortId'
    | 'projectSlug'
    | 'status'
    | 'events'
    | 'users'
    | 'firstSeen'
    | 'lastSeen'
    | 'fix'
    | 'causedBy'
    | 'traceGoesOnIn'
    | 'noise'
  > {
  crashFreeRate: number | null;
  unhandledRate?: number | null;
  newInLatest: boolean;
  notes?: Notes;
  /** For each of the overview's contrasts. */
  shares: Shares[];
}

export function screenIssue(facts: IssueFacts, policy: ViewPolicy = {}): ScreenedIssue {
  const { event, release } = facts;
  const screen = createAnswerScreen(policy);
  // The strict view's few words go to the message first, and then to what sets the issue apart.
  headline(event, screen);
  const overview = screenOverview(facts, screen);
  const before = screen.quarantines;
  const changes = tellingChanges(facts);
  const subject = screenSubject({ ...facts, changes }, screen);
  const inSubject = screen.quarantines;
  const values = screenValues(event, screen);
  const quarantined = { json: inSubject > before, text: screen.quarantines > before };
  const below = underlying(event);
  return {
    subject,
    values,
    quarantined,
    overview,
    words: screen.words,
    listedValue: policy.strict && headline(event, createScreen(policy)).exceptionValue,
    handles: handles(facts, policy),
    legend: screen.legend(event),
    level: event.level,
    handled: event.handled,
    frameCount: countFrames(event.exceptions[0].frames),
    underlying: { count: below.length, as: below[0]?.link?.as === 'member' ? 'member' : 'cause' },
    occasion: !event.request?.url ? 'transaction' : event.request.method ? 'request' : 'page',
    commit: release?.commit ? shortSha(release.commit) : null,
    deployedAt: release?.deployedAt ?? null,
    fromHead: facts.fromHead === true,
    suspectReasons: facts.suspects
      .slice(0, subject.suspects.length)
      .map((commit) => showReason(commit, screen)),
    unchanged: showUnchanged(facts),
    deploys: subject.changes.map(
      ({ kind }, index) => kind === 'deploy' && 'version' in (changes[index] ?? {}),
    ),
  };
}
