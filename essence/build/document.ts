import type { Essence } from '../model/schema.ts';
import { pickFrames } from '../model/stack.ts';
import { SCHEMA_VERSION } from '../model/terms.ts';
import { pickSteps } from '../render/breadcrumbs.ts';
import { excerpt, markFailingLine, place } from '../render/frames.ts';
import { CLAMP, descend, GENEROUS, LADDER, type Limits, type Rendered } from '../render/ladder.ts';
import type { Subject } from '../render/subject.ts';
import { SECURITY_NOTICE } from '../trust/policy.ts';
import {
  cut,
  cutMessage,
  cutStart,
  identifier,
  nameText,
  own,
  plainName,
  type Safe,
  type Screened,
  timestamp,
} from '../trust/safe.ts';
import type { SafeLabel } from '../trust/screen.ts';
import type { IssueState, ScreenedIssue } from './screened.ts';

export type { Rendered };

type Document = Screened<Essence>;

const BREADCRUMB_LENGTH = 100;
const SUMMARY_LENGTH = 80;

/** The essence as compact JSON. */
export function renderDocument(issue: ScreenedIssue, state: IssueState, now: number): Rendered {
  const securityNotice = issue.quarantined.json ? SECURITY_NOTICE : null;
  return descend(GENEROUS, [...LADDER, ...CLAMP], (limits, estimatedTokens) => {
    const document: Document = {
      ...identity(state, issue.subject, limits),
      ...failure(issue, state, limits),
      ...circumstances(issue, state, limits),
      hydration: issue.handles.json
        .filter((handle) => handle.available || limits.unavailableHandles)
        .slice(0, limits.handles),
      securityNotice,
      estimatedTokens,
      generatedAt: timestamp(now),
    };
    return JSON.stringify(document);
  });
}

type Identity = Pick<Document, 'schemaVersion' | 'issueId' | 'shortId' | 'projectSlug' | 'title' | 'culprit'>;

function identity(state: IssueState, { title, culprit }: Subject, limits: Limits): Identity {
  return {
    schemaVersion: SCHEMA_VERSION,
    issueId: identifier(state.issueId),
    shortId: identifier(state.shortId),
    projectSlug: identifier(state.projectSlug),
    title: limits.namedTitle ? title : cut(title, limits.nameLength),
    culprit: shortName(culprit, limits),
  };
}

type Failure = Pick<
  Document,
  | 'exceptionType'
  | 'exceptionValue'
  | 'cause'
  | 'level'
  | 'status'
  | 'actionability'
  | 'frames'
  | 'hiddenFrameCount'
>;

function failure(
  { subject, level, frameCount, underlying }: ScreenedIssue,
  { status }: IssueState,
  limits: Limits,
): Failure {
  const name = (text: Safe | null): Safe | null => shortName(text, limits);
  const file = (text: Safe): Safe => name(text) ?? own`<unknown>`;
  const { exceptionType, exceptionValue, cause } = subject;
  const message = withProseType(exceptionType, exceptionValue);
  const frames = pickFrames(subject, limits.frames, !limits.libraryFrames);
  return {
    exceptionType: exceptionType && (name(exceptionType) ?? own`Error`),
    exceptionValue: message && shorten(message, limits.valueLength),
    cause:
      cause && limits.cause
        ? {
            type: name(cause.type) ?? own`Error`,
            value: shorten(withProseType(cause.type, cause.value) ?? cause.value, limits.causeLength),
            at: cause.frame && place(file(cause.frame.shown.file), cause.frame.line),
            others: underlying.count - 1 || undefined,
          }
        : undefined,
    level,
    status,
    actionability: subject.actionability,
    frames: frames.map(({ shown, line, column, inApp, symbolicated = false }) => ({
      file: file(shown.file),
      function: name(shown.function),
      line,
      column,
      inApp,
      context:
        markFailingLine(excerpt(shown.source, limits.contextRadius, limits.failingLineLength)) || undefined,
      symbolicated,
      trust: shown.trust,
    })),
    hiddenFrameCount: frameCount - frames.length,
  };
}

type Circumstances = Pick<
  Document,
  'breadcrumbs' | 'blastRadius' | 'release' | 'suspectCommits' | 'changeCorrelations' | 'similarIssues'
>;

function circumstances(
  { subject, commit, deployedAt }: ScreenedIssue,
  state: IssueState,
  limits: Limits,
): Circumstances {
  // There is no room here for a label, so a version that needs one goes by its commit.
  const version = plainName(subject.version) ?? commit;
  return {
    breadcrumbs: pickSteps(subject.breadcrumbs, limits.breadcrumbs).map(
      ({ kind, text, repeat, relativeMs }) => ({
        kind,
        text: shorten(text, BREADCRUMB_LENGTH),
        repeat,
        relativeMs,
      }),
    ),
    blastRadius: {
      events: state.events,
      usersAffected: state.users,
      firstSeen: timestamp(state.firstSeen),
      lastSeen: timestamp(state.lastSeen),
      environments: subject.environments.filter(plainName).slice(0, limits.environments),
      crashFreeRate: state.crashFreeRate,
    },
    release:
      version && limits.release
        ? {
            version: cut(version, limits.nameLength),
            commit,
            deployedAt: deployedAt ? timestamp(deployedAt) : null,
          }
        : null,
    suspectCommits: subject.suspects
      .slice(0, limits.suspects)
      .map((commit) => ({ ...commit, message: cut(commit.message, SUMMARY_LENGTH) })),
    changeCorrelations: subject.changes
      .slice(0, limits.changes)
      .map((change) => ({ ...change, summary: cut(change.summary, SUMMARY_LENGTH) })),
    similarIssues: subject.similar.slice(0, limits.similar),
  };
}

/** The shape has no room for a name's label, so a name that needs one is left out. */
function shortName(name: Safe | null, limits: Limits): Safe | null {
  const plain = plainName(name);
  return plain && cutStart(plain, limits.nameLength);
}

/** A type such as "Database connection lost" moves to the front of its message, which has a label. */
function withProseType(type: Safe | null, message: SafeLabel | null): SafeLabel | null {
  if (type === null || plainName(type) || message?.trust === 'quarantined') return message;
  return {
    value: message?.value ? own`${nameText(type)}: ${message.value}` : nameText(type),
    trust: 'untrusted',
  };
}

function shorten(label: SafeLabel, length: number): SafeLabel {
  return { ...label, value: cutMessage(label.value, length) };
}
