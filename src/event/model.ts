import type { Address, EventFacts, Frame } from '../../essence/model/facts.ts';

export interface FrameAddress extends Address {
  /** The image's, as 32 hex digits. Null when the address lies in no image, and so differs from run to run. */
  debugId: string | null;
  /** Whether it is where a call returns to, which may already be the next line. */
  isReturn: boolean;
  /** During normalization: the image that the offset is already relative to, by its place in the event's list or its id. */
  relativeTo?: string;
}

export interface EventFrame extends Frame {
  /** The deployed path or URL, as the SDK gave it. */
  path: string | null;
  module?: string;
  /** The path or name of its binary or assembly. */
  package?: string;
  /** Until the event is refined: a Rust method's name with the type that `function` lacks. */
  traitMethod?: string;
  address?: FrameAddress;
  /** In a .NET frame that has no line: how far into its method's intermediate code it is. */
  ilOffset?: string;
  /** The SDK's own `in_app` for a JVM or native frame, kept since the question is put again once names are known. */
  statedInApp?: boolean;
  /** The frame as it was before a symbolicator changed it. */
  raw?: Omit<EventFrame, 'raw'>;
}

/** A file of the build that ran, as the SDK names it: a script, a mapping, a library. */
export interface DebugImage {
  /** Sentry's name for its kind, such as `sourcemap`. It decides which symbolicator reads it. */
  type: string;
  debugId: string;
  codeFile: string | null;
  /** Set on a mapping once the event was retraced with it. A second time, it could take real names for obfuscated ones. */
  applied?: true;
}

/** An error or message event, typed and bounded. Nothing past this folder sees Sentry's loose JSON. */
export interface ErrorEvent extends EventFacts<EventFrame> {
  dist: string | null;
  /** How far `at` was moved from the time that the sender stated. */
  clockShift?: number;
  /** A log message before its parameters were filled in. */
  template: string | null;
  fingerprint: string[];
  images?: DebugImage[];
  /** Who it happened to. Scrubbing replaces it with a hash. */
  userKey: string | null;
}

/** What the request that carried an item adds to it. */
export interface Arrival {
  receivedAt: number;
  /** How far the sender's clock is behind, when that is far enough to correct. */
  drift: number;
  /** Anything dated before this is taken to have a broken clock. */
  earliest: number;
  clientAddress: string | null;
}

/** One step of normalization: it reads its own fields of `raw`, and may rely on the passes before it. */
export type Pass = (raw: Record<string, unknown>, event: ErrorEvent, arrival: Arrival) => void;
