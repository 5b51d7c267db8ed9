// What runs where, and what became of each issue.
import type { Generated } from 'kysely';
import type { Action, Via } from '../../api/fixes.ts';

/** A release as senders reported it from one environment, with the traffic that it has served there. */
interface Sightings {
  /** Ids rise in the order of arrival. */
  id: Generated<number>;
  project_id: number;
  /** In lower case. */
  environment: string;
  /** Empty where senders named none. */
  release: string;
  first_seen: number;
  /** Of the latest report. */
  received_at: number;
  sessions: number;
  requests: number;
}

/** The events that an issue has had since it was resolved, by where they came from. */
interface LateEvents {
  issue_id: number;
  environment: string;
  release: string;
  events: number;
  first_at: number;
  first_event_id: string;
  last_at: number;
  last_event_id: string;
}

interface IssueHistory {
  id: Generated<number>;
  project_id: number;
  issue_id: number;
  at: number;
  action: Action;
  via: Via;
  /** A token's name, a commit's hash, or a person's name in Sentry. */
  actor: string | null;
  release: string | null;
  pr: string | null;
  /** The number of the issue that was merged into it. */
  merged: number | null;
}

export interface FixTables {
  sightings: Sightings;
  late_events: LateEvents;
  issue_history: IssueHistory;
}
