// What an essence is made from. Every string here is unscreened, and times are epoch milliseconds.

import type { FixFacts } from './fix.ts';
import type { NoiseRule } from './noise.ts';
import type { Scene } from './scene.ts';
import type { ChangeKind, Level, Match, Status } from './terms.ts';

export type Json = string | number | boolean | null | Json[] | Data;
export type Data = { [key: string]: Json };

export interface Source {
  before: string[];
  line: string;
  after: string[];
}

/** Why a generated JavaScript frame has no original position. */
export type UnmappedReason =
  'no-identity' | 'debug-id-unknown' | 'url-unknown' | 'no-map' | 'bad-map' | 'no-mapping';

/** Why a JVM or native frame has no original position. */
export type UnresolvedReason =
  | 'mapping-missing'
  | 'debug-file-missing'
  | 'debug-info-missing'
  | 'executable-missing'
  | 'address-unknown'
  | 'symbolizer-missing'
  | 'symbolizer-failed';

/** Why the repository did not confirm an event's failing line: git failed, or it lacks the commit, the file or the line. */
export type SourceGap = 'no-git' | 'no-commit' | 'no-file' | 'no-line';

/** Where a native frame's instruction is. */
export interface Address {
  /** The file name of the program or library that holds it. */
  image: string | null;
  /** In hex, from the start of that image. Where no image holds it, the address in memory. */
  offset: string;
}

export interface Frame {
  /** The path without its deploy root, or a module's name where there is no file. */
  file: string | null;
  function: string | null;
  line: number | null;
  column: number | null;
  inApp: boolean;
  /** The language runtime's own plumbing, which tells a reader nothing. */
  runtime?: true;
  source?: Source;
  locals?: Data;
  /** Set when the file, function and source were all found in the project's repository or source maps. */
  verified?: true;
  /** How many neighbouring frames of one library it stands for, in the strict view. */
  folded?: number;
  /** Set when it ran compiled from this file, without a source map. The file and function are the repository's. */
  compiled?: true;
  /** Set when an upload gave the position, the file and the function. */
  symbolicated?: true;
  unmapped?: UnmappedReason;
  /** With the debug id, as 32 hex digits, of the file that it concerns. */
  unresolved?: { reason: UnresolvedReason; debugId: string };
  address?: Address;
}

export interface Exception<F extends Frame = Frame> {
  /** Null for a plain message. */
  type: string | null;
  /** The package or namespace of the type. */
  module?: string;
  /** Set when an uploaded mapping gave the type and its module. */
  symbolicated?: true;
  value: string | null;
  /** The number of an `NSError` or an errno, where the SDK sent it apart from the message. */
  code?: string;
  /** Set when the SDK made the exception up, around a value that was none. */
  synthetic?: true;
  /** Set when the type was the first word of the message. */
  typeFromMessage?: true;
  /** Set when its last frame is the React component that was being rendered, since it had none of the app's. */
  placedByComponent?: true;
  /** Innermost first. */
  frames: F[];
  /**
   * How it hangs from an earlier entry of `exceptions`. A `context` is no real error: React's component stack. A
   * `wrapper` was thrown around its parent, and only carries it. A `suppressed` one arose while its parent was on its way.
   */
  link?: { parent: number; as: 'cause' | 'member' | 'context' | 'wrapper' | 'suppressed' };
}

export interface Thread<F extends Frame = Frame> {
  name: string;
  frames: F[];
}

export interface Breadcrumb {
  at: number | null;
  type: string | null;
  category: string | null;
  level: Level;
  message: string | null;
  data?: Data;
}

export interface HttpRequest {
  method: string | null;
  url: string | null;
  query?: Json;
  headers?: Data;
  body?: Json;
}

export interface EventFacts<F extends Frame = Frame> {
  id: string;
  at: number;
  level: Level;
  platform: string | null;
  /** The reported exception or message first, then its causes and members, each after its parent. */
  exceptions: [Exception<F>, ...Exception<F>[]];
  threads: Thread<F>[];
  /** A log message that came along with an exception. */
  message: string | null;
  handled: boolean | null;
  logger: string | null;
  transaction: string | null;
  release: string | null;
  environment: string;
  /** Oldest first. */
  breadcrumbs: Breadcrumb[];
  request: HttpRequest | null;
  user: Data;
  tags: Data;
  contexts: Data;
  extra: Data;
  trace: { traceId: string; spanId: string | null } | null;
  /** Fields that normalization dropped or changed, in the relay's words. */
  notes: string[];
  /** A person has read it, so the strict view does not mask it. */
  vouched?: true;
  /** Set on the event as the strict view restates it, with the project's own places and lines in its frames. */
  scene?: Scene;
}

export interface Span {
  id: string;
  parentId: string | null;
  op: string | null;
  name: string;
  /** Null when it ended well. */
  failure: string | null;
  start: number;
  end: number;
  /** How far they were moved from the times that the sender stated. */
  clockShift?: number;
  attributes: Data;
  /** The slug of another project than the issue's. */
  project?: string;
}

export interface LogLine {
  at: number;
  /** How far `at` was moved from the time that the sender stated. */
  clockShift?: number;
  level: Level;
  body: string;
  attributes: Data;
  project?: string;
}

/** What a commit changed, from the strongest sign to the weakest. `same line` left the failing line's names as they were. */
export type SuspectReason =
  'failing line' | 'table' | 'same line' | "caller's line" | 'same file' | "caller's file";

export interface Commit {
  sha: string;
  message: string;
  author: string;
  at: number | null;
  url: string | null;
  /** The file that makes it a suspect, and the line where blame named it. */
  file: string;
  line: number | null;
  why?: SuspectReason;
  /** The name of the constant or table that it changed. */
  table?: string;
}

/** A change that a token holder posted. */
export interface PostedChange {
  kind: ChangeKind;
  at: number;
  summary: string;
  reference: string | null;
}

/** A deploy or first sighting of a release, which the relay words itself. */
export interface ReleaseChange {
  kind: 'deploy' | 'release';
  at: number;
  version: string;
  environment: string | null;
}

export type Change = PostedChange | ReleaseChange;

export interface SimilarIssue {
  issueId: string;
  shortId: string;
  /** Null when the title could be a forger's words, and the short id has to do. */
  title: string | null;
  status: Status;
  similarity: number;
  matchedBy: Match;
  pr: string | null;
}

/** Shares of a release's sessions, from 0 to 1. Null without sessions. */
export interface Health {
  crashFreeRate: number | null;
  unhandledRate: number | null;
}

export interface Release {
  version: string;
  commit: string | null;
  /** To the event's environment. */
  deployedAt: number | null;
  crashFreeRate: number | null;
  unhandledRate?: number | null;
}

/** A value that those whom an issue hit have far more often than the rest of the traffic. Shares are from 0 to 1. */
export interface Contrast {
  /** `browser`, `os`, `locale`, a tag's name or `flag:NAME`. */
  key: string;
  value: string;
  share: number;
  baseline: number;
}

/** An issue of a server whose errors came first in this issue's traces. */
export interface CausingIssue {
  issueId: string;
  shortId: string;
  /** Of this issue's events, from 0 to 1. */
  share: number;
  status: Status;
}

/** One issue and one of its events, with lists in order of interest. */
export interface IssueFacts {
  issueId: string;
  shortId: string;
  projectSlug: string;
  status: Status;
  events: number;
  users: number;
  firstSeen: number;
  lastSeen: number;
  /** When it was first seen, or last came back. */
  began: number;
  /** Of an issue that is resolved, or that was and came back. */
  fix?: FixFacts;
  environments: string[];
  event: EventFacts;
  feedback: string[];
  release: Release | null;
  suspects: Commit[];
  /** Commits of the release that came near the failure, and are no more than that. */
  leads?: Commit[];
  /** When the failing line was last changed, where that was before the release. */
  unchangedSince?: number;
  /** Source or suspects came from the checkout's head, because the release's commit is unknown. */
  fromHead?: boolean;
  setApartBy?: Contrast[];
  /** `latest` says that it is the project's latest release. */
  firstRelease?: { version: string; latest: boolean };
  /** The deepest first. */
  causedBy?: CausingIssue[];
  /** The slugs of the other projects in which the event's trace has spans or log lines. */
  traceGoesOnIn?: string[];
  /** Why it is most likely not the app's fault. */
  noise?: NoiseRule;
  changes: Change[];
  similar: SimilarIssue[];
  spans: Span[];
  logs: LogLine[];
}
