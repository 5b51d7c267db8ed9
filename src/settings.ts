import { join } from 'node:path';

/** Where the data lives. */
export interface StoreSettings {
  data: string;
  databaseUrl?: string;
}

/** What `serve` was told. Plain data, so that the worker thread can have a copy. */
export interface Settings extends StoreSettings {
  port: number;
  host: string;
  publicUrl?: string;
  project: string;
  upstream?: string;
  repo?: string;
  retentionDays: number;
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
  rateLimit: 300_000,
  logLevel: 'info',
} satisfies Settings;

export function adminTokenFile(data: string): string {
  return join(data, 'admin-token');
}
