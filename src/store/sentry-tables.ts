// The tables of alerts, and of the bridge to a Sentry's web API.
import type { Generated } from 'kysely';

/** The three states of an issue that both sides know, in Sentry's words. */
export type SentryStatus = 'unresolved' | 'resolved' | 'ignored';

/** What every relay has to know about one receiver of alerts. */
interface AlertLanes {
  project_id: number;
  lane: string;
  /** Alerts gather until then, and go as one summary. */
  quiet_until: Generated<number>;
  /** How long that wait was. */
  gap: Generated<number>;
  /** 1 once it has answered 410. */
  gone: Generated<0 | 1>;
}

/** Where an issue had been seen when alerts last looked. Kept only where a receiver follows some environments. */
interface AlertEnvironments {
  issue_id: number;
  /** JSON. */
  names: string;
}

interface SentryBridges {
  project_id: number;
  /** The one relay that calls this project's Sentry, until `held_until`. */
  holder: Generated<string>;
  held_until: Generated<number>;
  /** JSON: what last went wrong, by task. */
  troubles: Generated<string>;
  /** JSON: how far `sentry import` has come. */
  import: string | null;
}

interface SentryIssues {
  project_id: number;
  sentry_id: string;
  /** In capitals. */
  short_id: string | null;
  permalink: string | null;
  /** As of the last time that it was synchronized. */
  status: SentryStatus;
  checked_at: number;
  /** Sentry's count when it was imported. Null for one that never was. */
  imported_events: number | null;
}

/** The two sides group differently, so their issues match many to many. */
interface SentryLinks {
  issue_id: number;
  project_id: number;
  sentry_id: string;
}

/** The search for an issue's Sentry issues. */
interface SentryLookups {
  issue_id: number;
  project_id: number;
  due_at: number;
  misses: Generated<number>;
  /** The issue's `last_seen` when Sentry last knew its event. It is asked again only about a later one. */
  asked_until: Generated<number>;
  /** The issue's status when it was last synchronized. A different one is a change to pass on. */
  agreed: Generated<SentryStatus>;
}

/** The debug ids that Sentry was asked for. */
interface SentryMapLookups {
  project_id: number;
  debug_id: string;
  asked_at: number;
  due_at: number;
  tries: number;
}

export interface SentryTables {
  alert_lanes: AlertLanes;
  alert_environments: AlertEnvironments;
  sentry_bridges: SentryBridges;
  sentry_issues: SentryIssues;
  sentry_links: SentryLinks;
  sentry_lookups: SentryLookups;
  sentry_map_lookups: SentryMapLookups;
}
