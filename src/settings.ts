import { join } from 'node:path';

/** How long the relay waits for things, in milliseconds. docs/configuration.md says what each is for. */
export const TIMINGS = {
  lease: 10_000,
  commit: 5000,
  drain: 5000,
  retention: 5000,
  retry: 1000,
  unready: 10_000,
  silence: 5000,
  lockHold: 20_000,
  symbolize: 30_000,
  strayFeedback: 600_000,
  stall: 10_000,
  checkIn: 120_000,
  burst: 20_000,
  sentryPoll: 10_000,
  otlpWait: 6000,
  fetchEvery: 300_000,
  fetchSilence: 20_000,
};

export type Timings = typeof TIMINGS;

/** Where the data lives. */
export interface StoreSettings {
  data: string;
  databaseUrl?: string;
  timings?: Partial<Timings>;
}

/** What `serve` was told. Plain data, so that the worker thread can have a copy. */
export interface Settings extends StoreSettings {
  port: number;
  host: string;
  publicUrl?: string;
  /** A second listener, which serves only what SDKs call. */
  ingestPort?: number;
  ingestHost?: string;
  ingestUrl?: string;
  project: string;
  upstream?: string;
  repo?: string;
  repoToken?: string;
  /** In bytes, for each mirror. */
  maxRepoSize: number;
  /** People get the strict view too: all tokens but admins and labelled ones, and chat alerts. */
  strict?: boolean;
  retentionDays: number;
  /** An issue without an event for this long is deleted. */
  expireIssuesDays?: number;
  /** In bytes. */
  maxSize: number;
  /** Bytes of envelopes that may wait to be processed. */
  maxInbox: number;
  /** Envelopes a minute for one project, on one relay. */
  rateLimit: number;
  logLevel: string;
  adminToken?: string;
}

export const MiB = 1024 * 1024;
const GiB = 1024 * MiB;

export const DEFAULTS = {
  port: 8787,
  host: '127.0.0.1',
  data: '.essence',
  project: 'default',
  retentionDays: 90,
  maxSize: 20 * GiB,
  maxInbox: 2 * GiB,
  maxRepoSize: 2 * GiB,
  rateLimit: 300_000,
  logLevel: 'info',
} satisfies Settings;

export function adminTokenFile(data: string): string {
  return join(data, 'admin-token');
}

/** Where `serve` notes its address, so that commands in the same folder find it on any port. */
export function addressFile(data: string): string {
  return join(data, 'address');
}
