// Times are epoch milliseconds, flags are 0 or 1, and documents are packed into blobs (blob.ts).

import type { ColumnType, Generated, Selectable, SelectType } from 'kysely';
import type { Encoding } from '../../envelope/index.ts';
import type { ChangeKind, Level, Match, Status } from '../../essence/index.ts';
import type { ArtifactTables } from './artifact-tables.ts';
import type { FixTables } from './fix-tables.ts';
import type { LimitTables, Retried } from './limit-tables.ts';
import type { SentryTables } from './sentry-tables.ts';
import type { StrictTables } from './strict-tables.ts';
import type { WebTables } from './web-tables.ts';
import type { EssenceColumns, EventColumns, IssueColumns, WholeIssueTables } from './whole-issue-tables.ts';

type Flag = 0 | 1;

interface Projects {
  id: Generated<number>;
  slug: string;
  /** Keys the hash by which users are counted. */
  salt: string;
  upstream_dsn: string | null;
  repo: string | null;
  webhook_url: string | null;
  webhook_secret: string;
  /** JSON. */
  scrub: string;
  /** JSON: the names of the noise rules that it has turned off. */
  noise_off: Generated<string>;
  issue_count: Generated<number>;
  /** JSON, as is `sentry`. */
  alerts: Generated<string>;
  sentry: string | null;
  /** What its short ids begin with, where Sentry's begin with its slug. */
  id_prefix: string | null;
  discard_limited: Generated<Flag>;
}

interface ProjectKeys {
  id: Generated<number>;
  project_id: number;
  public_key: string;
  /** The number at the end of the DSN. An adopted upstream key brings its own. */
  dsn_id: string;
}

interface Tokens {
  id: Generated<number>;
  hash: string;
  name: string | null;
  /** Separated by spaces. */
  scopes: string;
  project_id: number | null;
  strict: Generated<Flag>;
  created_at: number;
}

/** A body that waits, as it was sent. */
interface Queue {
  id: Generated<number>;
  project_id: number;
  received_at: number;
  /** The id that the SDK was answered with, or a webhook's message id. */
  event_id: string | null;
  encoding: Encoding;
  size: number;
  /** JSON: who sent it. */
  client: string;
  /** When it may next be taken: a lease or a retry pushes this on. Null when it is parked. */
  due_at: number | null;
  lease: Generated<string | null>;
  attempts: Generated<number>;
  error: Generated<string | null>;
  body: Uint8Array;
}

interface Outbox extends Queue {
  kind: 'envelope' | 'webhook';
  /** 1 for errors, which go first. */
  urgent: Flag;
  /** Empty for envelopes and for `webhookUrl`. Check-ins have a lane of their own, and so has each receiver of alerts. */
  lane: Generated<string>;
  /** JSON: where a body that is not an envelope goes. For an alert, the path of its issue's page. */
  route: string | null;
  /** JSON: the positions of the items that have gone, while a rate limit holds the others. */
  sent: string | null;
}

interface Counters {
  project_id: number;
  name: string;
  count: number;
}

interface Issues extends IssueColumns {
  id: Generated<number>;
  project_id: number;
  number: number;
  status: Status;
  status_at: number;
  pr: string | null;
  /** JSON: a `Fix`, from when it was last resolved. */
  fix_detail: string | null;
  fix_release: string | null;
  /** When the fix's verdict last changed, and when it is next due for review. */
  fix_judged_at: number | null;
  fix_review_at: number | null;
  began_at: number;
  first_seen: number;
  last_seen: number;
  events: number;
  users: number;
  /** No longer written. For an issue of format 1, it tells in which environment a release ran. */
  latest_release_id: number | null;
  /** From here on: the pinned event, screened. */
  title: string;
  culprit: string | null;
  exception_type: string | null;
  /** JSON: a label. */
  exception_value: string | null;
  level: Level;
  /** In hundredths. */
  actionability: number;
  search: string;
  pin_clean: Flag;
  pin_mapped: Flag;
  pin_event_id: string;
  pin_release_id: number | null;
  pin_trace_id: string | null;
}

/** The ids of an issue that was regrouped into others. */
interface IssueAliases {
  id: number;
  project_id: number;
  number: number;
  issue_id: number;
}

interface IssueHashes {
  project_id: number;
  hash: string;
  issue_id: number;
  /** Set where statements tell a family's issues apart, with the `Sighting` as JSON. */
  family: string | null;
  sighting: string | null;
  seen_at: number;
}

interface IssueUsers {
  issue_id: number;
  user_hash: string;
}

interface IssueHours {
  issue_id: number;
  hour: number;
  events: number;
}

interface IssueFacets {
  issue_id: number;
  /** The name of a tally. */
  kind: string;
  value: string;
  first_seen: number;
}

interface IssueFeatures {
  project_id: number;
  feature: string;
  issue_id: number;
}

interface SimilarIssues {
  issue_id: number;
  other_id: number;
  /** In hundredths. */
  similarity: number;
  matched_by: Match;
}

/** A copy of the event that an issue's essence is built from. Retention leaves it alone. */
interface Pins {
  issue_id: number;
  /** Whether its features are in the index of similar issues. */
  indexed: Flag;
  data: Uint8Array;
}

export type Announcement = 'issue.new' | 'issue.regressed' | 'issue.escalating';

interface Essences extends EssenceColumns, Retried {
  issue_id: number;
  project_id: Generated<number>;
  /** Rises each time that the issue is marked stale. `built` is what it was when the stored essence was built. */
  wanted: Generated<number>;
  built: Generated<number>;
  /** When it may next be rebuilt. Null while it is fresh. */
  due_at: number | null;
  builder: Generated<number>;
  /** What to tell the project's webhook, once the essence shows it. */
  announce: Announcement | null;
  json: Generated<string | null>;
  text: Generated<string | null>;
  /** What the repository added, kept so that every relay serves the pages that were priced. */
  source: Generated<Uint8Array | null>;
}

/** Not the whole event where it has a `stack`, so only `unpackEvent` reads it. */
export type EventBody = { readonly readWith: 'unpackEvent' };

interface Events extends EventColumns {
  project_id: number;
  event_id: string;
  issue_id: number;
  at: number;
  received_at: number;
  data: EventBody;
  /** The digest of its row in `stacks`. Null when `data` holds the frames too. */
  stack: string | null;
}

/** The frames that several events share. */
interface Stacks {
  project_id: number;
  digest: string;
  data: Uint8Array;
}

interface Feedback {
  project_id: number;
  event_id: string;
  digest: string;
  received_at: number;
  message: string;
  user_hash: string | null;
}

/** The spans or log lines of one trace that arrived together. The digest makes a resend harmless. */
interface TraceChunks {
  project_id: number;
  trace_id: string;
  digest: string;
  received_at: number;
  data: Uint8Array;
  /** Whose they are, so that they can be erased. */
  user_hash: string | null;
}

interface Releases {
  /** Ids rise in the order of first sighting. */
  id: Generated<number>;
  project_id: number;
  version: string;
  first_seen: number;
  /** Whether a token holder named it. Any sender can make up the others. */
  registered: Generated<Flag>;
  commit_sha: Generated<string | null>;
  released_at: Generated<number | null>;
  deployed_at: Generated<number | null>;
  sessions: Generated<number>;
  crashed: Generated<number>;
  /** JSON: the ids of recent releases whose commits its own descends from. */
  ancestors: Generated<string>;
  /** Rises when its commits change, and is 0 once the worker has looked at them. */
  unexamined: Generated<number>;
}

interface ReleaseCommits {
  release_id: number;
  sha: string;
  /** 0 is the newest. */
  position: number;
  message: string;
  author: string;
  at: number | null;
  /** JSON: the files that it touched. */
  paths: string;
}

interface Sessions {
  project_id: number;
  sid: string;
  crashed: Flag;
  received_at: number;
}

interface Changes {
  id: Generated<number>;
  project_id: number;
  kind: ChangeKind;
  at: number;
  /** Null for a release's deploy, which the relay words itself. */
  summary: string | null;
  reference: string | null;
  release_id: number | null;
  environment: string | null;
}

export interface WritableTables
  extends WholeIssueTables,
    FixTables,
    LimitTables,
    StrictTables,
    ArtifactTables,
    SentryTables,
    WebTables {
  migrations: { name: string };
  heartbeat: { beats: number };
  projects: Projects;
  project_keys: ProjectKeys;
  tokens: Tokens;
  inbox: Queue;
  outbox: Outbox;
  counters: Counters;
  releases: Releases;
  release_commits: ReleaseCommits;
  sessions: Sessions;
  changes: Changes;
  issues: Issues;
  issue_aliases: IssueAliases;
  issue_hashes: IssueHashes;
  issue_users: IssueUsers;
  issue_hours: IssueHours;
  issue_facets: IssueFacets;
  issue_features: IssueFeatures;
  similar_issues: SimilarIssues;
  pins: Pins;
  essences: Essences;
  replays: ArtifactTables['replays'] & Retried;
  events: Events;
  stacks: Stacks;
  feedback: Feedback;
  spans: TraceChunks;
  logs: TraceChunks;
}

/** The tables that essences are built from. */
type FactTable =
  | 'issues'
  | 'pins'
  | 'similar_issues'
  | 'releases'
  | 'release_commits'
  | 'changes'
  | 'feedback'
  | 'spans'
  | 'logs';

/** The compiler's message for an insert or update that would leave essences out of date. */
type Refused = 'Write this table inside changeFacts, of src/store/stale.ts';
type ReadOnly<Table> = { [Column in keyof Table]: ColumnType<SelectType<Table[Column]>, Refused, Refused> };

export type Tables = {
  [Name in keyof WritableTables]: Name extends FactTable
    ? ReadOnly<WritableTables[Name]>
    : WritableTables[Name];
};

export type Row<T extends keyof Tables> = Selectable<WritableTables[T]>;
