// What is kept about all of an issue's events, and about the traffic that they are compared with.
import type { Generated } from 'kysely';

type Flag = 0 | 1;

export interface IssueColumns {
  /** 0 for an issue from an older release, until all of its stored events are in its tallies. */
  tallied: Generated<Flag>;
  /** The highest visitor in its sample, once that is full. Higher ones are not written. */
  visitor_cutoff: Generated<number | null>;
  /** The version, as a sender wrote it. */
  first_release: Generated<string | null>;
  /** Whether that was its project's latest release when its essence was built. */
  new_in_latest: Generated<Flag>;
  /** The name of the rule that marks it as noise. */
  noise: Generated<string | null>;
  priority: Generated<number>;
  /** A digest of the `search` that `issue_words` holds. */
  indexed_search: Generated<string | null>;
}

export interface EventColumns {
  /** 0 for an event from an older release, until it is in its issue's tallies and the columns below are filled. */
  tallied: Generated<Flag>;
  trace_id: Generated<string | null>;
  span_id: Generated<string | null>;
  parent_span_id: Generated<string | null>;
  on_server: Generated<Flag>;
}

export interface EssenceColumns {
  /** The text form for a reader who may see the other projects that it names. Null when it would name none. */
  linked_text: Generated<string | null>;
  /** JSON: the ids of those projects. */
  linked_projects: Generated<string | null>;
}

interface IssueValues {
  issue_id: number;
  key: string;
  value: string;
  events: number;
  /** From here on: the newest event with this value. */
  at: number;
  event_id: string;
}

interface SampledVisitor {
  project_id: number;
  /** A hash of who it is. A sample keeps the lowest ones, which makes it uniform. */
  visitor: number;
  /** JSON. */
  traits: string;
}

/** An empty environment or release stands for all of them. */
interface Scope {
  issue_id: number;
  environment: string;
  release: string;
}

interface IssueCauses {
  issue_id: number;
  cause_id: number;
  /** 0 is the deepest. */
  position: number;
  /** In hundredths. */
  share: number;
}

export interface WholeIssueTables {
  /** The projects of a token that is bound to several. */
  token_projects: { token_id: number; project_id: number };
  issue_values: IssueValues;
  issue_visitors: SampledVisitor & { issue_id: number };
  traffic: SampledVisitor & { day: number };
  issue_scopes: Scope & { events: number; users: number; first_seen: number; last_seen: number };
  issue_scope_users: Scope & { user_hash: string };
  issue_causes: IssueCauses;
  issue_words: { issue_id: number; fragment: number };
}
