// Today's tables, by subject. Times are epoch milliseconds, flags are 0 or 1, and documents are packed (blob.ts).
import type { Generated, Selectable } from 'kysely';
import type { Action, Via } from '../../api/fixes.ts';
import type { Encoding } from '../../envelope/index.ts';
import type { SourceGap, UnmappedReason, UnresolvedReason } from '../../essence/model/facts.ts';
import type { ChangeKind, Level, Match, Status } from '../../essence/model/terms.ts';

type Flag = 0 | 1;

// Projects and access

interface Projects {
  id: Generated<number>;
  slug: string;
  /** Keys the hash by which users are counted. */
  salt: string;
  upstream_dsn: string | null;
  /** A folder, or a URL without its password. */
  repo: string | null;
  repo_token: string | null;
  /** JSON. */
  path_mappings: Generated<string>;
  /** When an event last caused a fetch. */
  event_fetch_at: Generated<number>;
  webhook_url: string | null;
  webhook_secret: string;
  webhook_labelled: Generated<Flag>;
  /** It has taken an event that may have come from another machine. */
  exposed: Generated<Flag>;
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
  /** What runs where its users are. */
  latest_release: Generated<string | null>;
  /** The name of its row in `vocabulary_tables`. Empty for no source, and null until it was first indexed. */
  vocabulary: Generated<string | null>;
  /** It is gone for every reader, and a job is deleting its rows. */
  deleted: Generated<Flag>;
}

interface ProjectKeys {
  id: Generated<number>;
  project_id: number;
  public_key: string;
  /** The number at the end of the DSN. An adopted upstream key brings its own. */
  dsn_id: string;
  /** Null for a key that is older than this column. */
  created_at: number | null;
  used_at: number | null;
}

interface Tokens {
  id: Generated<number>;
  hash: string;
  name: string | null;
  /** Separated by spaces. */
  scopes: string;
  project_id: number | null;
  strict: Generated<Flag>;
  agent: Generated<Flag>;
  labelled: Generated<Flag>;
  created_at: number;
  used_at: number | null;
}

/** A token that a browser's session or an invitation stands for, or what came of a form, encrypted under the secret that they hold. */
interface SealedTokens {
  /** Of the secret. */
  hash: string;
  kind: 'session' | 'invitation' | 'form';
  /** Null for ESSENCE_ADMIN_TOKEN, which has no row. */
  token_id: number | null;
  sealed: string;
  expires_at: number;
}

/** A token that a person gave an MCP client on the consent page. */
interface OAuthGrants {
  token_id: number;
  /** That person's own token. Null for ESSENCE_ADMIN_TOKEN. */
  giver_id: number | null;
  client_id: string;
  resource: string;
  redirect_uri: string;
  code_challenge: string;
  expires_at: number;
}

/** What a grant's client holds. */
interface OAuthSecrets {
  hash: string;
  token_id: number;
  kind: 'code' | 'access' | 'refresh';
  expires_at: number;
  used_at: number | null;
}

interface Counters {
  project_id: number;
  name: string;
  count: number;
}

// Work that waits

/** What the three queues share. */
interface Leased {
  id: Generated<number>;
  project_id: number;
  /** When it may next be taken: a lease or a retry pushes this on. Null when it is parked. */
  due_at: number | null;
  lease: Generated<string | null>;
  attempts: Generated<number>;
  error: Generated<string | null>;
}

/** A body that waits, as it was sent. */
interface Inbox extends Leased {
  received_at: number;
  /** The id that the SDK was answered with, or a webhook's message id. */
  event_id: string | null;
  encoding: Encoding;
  size: number;
  /** JSON: who sent it. */
  client: string;
  body: Uint8Array;
}

interface Outbox extends Inbox {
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

/** One without `due_at` or `error` has finished, and its `cursor` holds the result. */
interface Jobs extends Leased {
  kind: string;
  key: string;
  /** JSON: how far it has come. Null at the start. */
  cursor: Generated<string | null>;
  /** Set when it is asked for again after it has begun: when to start over, once it has ended. */
  again_at: Generated<number | null>;
}

// Events and traces

/** Not the whole event where it has a `stack`, so only `unpackEvent` reads it. */
export type EventBody = { readonly readWith: 'unpackEvent' };

interface Events {
  project_id: number;
  event_id: string;
  issue_id: number;
  at: number;
  received_at: number;
  data: EventBody;
  /** The digest of its row in `stacks`. Null when `data` holds the frames too. */
  stack: string | null;
  /** Empty for an event without a user. Null until the `upgrade` job has read it. */
  user_hash: string | null;
  trace_id: string | null;
  span_id: string | null;
  parent_span_id: string | null;
  on_server: Flag;
  /** A digest of its type and message, and its innermost line: how another report of the same failure is recognized. */
  failure: Generated<string | null>;
  failure_line: Generated<number | null>;
  /** A bit each for a Sentry SDK, an OpenTelemetry span and an OpenTelemetry log record. */
  reported_by: Generated<number>;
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

interface Vouches {
  project_id: number;
  event_id: string;
  /** Of the event as it was read. A sender chooses the id, and could send another event under it later. */
  digest: string;
}

// Issues

export type Announcement = 'issue.new' | 'issue.regressed' | 'issue.escalating';

interface Issues {
  id: Generated<number>;
  project_id: number;
  number: number;
  status: Status;
  status_at: number;
  pr: string | null;
  /** JSON: a `Fix`, from when it was last resolved. */
  fix_detail: string | null;
  fix_release: string | null;
  /** Set while it is ignored only until it escalates: its events in the hour in which it was ignored, by then. */
  ignored_at_rate: Generated<number | null>;
  /** What to tell the project's receivers of alerts, once it has been analysed. */
  announce: Announcement | null;

  began_at: number;
  first_seen: number;
  last_seen: number;
  events: number;
  users: number;
  /** In hundredths: its last day's events against its daily mean before. */
  trend: Generated<number>;
  priority: Generated<number>;
  /** The highest visitor in its sample, once that is full. Higher ones are not written. */
  visitor_cutoff: Generated<number | null>;
  /** Some of its events are gone with no row in `expired_tallies` to say whose they were. */
  unattributed: Generated<Flag>;

  /** From here on: the pinned event, screened for the labelled view. */
  title: string;
  culprit: string | null;
  exception_type: string | null;
  /** JSON: a label. */
  exception_value: string | null;
  level: Level;
  search: string;
  pin_clean: Flag;
  pin_mapped: Flag;
  /** How near its environment is to users: one of `STAGES`. */
  pin_stage: Generated<number>;
  pin_event_id: string;
  pin_release_id: number | null;
  pin_trace_id: string | null;
  pin_user_hash: string | null;

  /** From here on: what analysis found. This one is in hundredths. */
  actionability: number;
  /** The version, as a sender wrote it. */
  first_release: Generated<string | null>;
  /** Whether that is its project's latest release. */
  new_in_latest: Generated<Flag>;
  /** The name of the rule that marks it as noise. */
  noise: Generated<string | null>;
  /** The sum of its `DEMOTIONS`. */
  demotions: Generated<number>;
  /** Why its failing line was not read from the repository, and why its frame has no original position. */
  source_gap: Generated<SourceGap | null>;
  symbol_gap: Generated<UnmappedReason | UnresolvedReason | null>;
  /** JSON: a list of `Contrast`. */
  set_apart_by: Generated<string>;
  /** A digest of the `search` that `issue_words` holds. */
  indexed_search: Generated<string | null>;
}

/** The ids of an issue that was merged or regrouped into another. */
interface IssueAliases {
  id: number;
  project_id: number;
  number: number;
  issue_id: number;
  /** Of an issue that was merged away: the words that found it, and the user of the event that they are from. */
  search: string | null;
  user_hash: string | null;
}

interface IssueHashes {
  project_id: number;
  hash: string;
  issue_id: number;
  /** Set where statements tell a family's issues apart, with a `KnownStatement` as JSON. */
  family: string | null;
  statement: string | null;
  seen_at: number;
}

/** A copy of the event that an issue's essence is built from. Retention leaves it alone. */
interface Pins {
  issue_id: number;
  /** Whether its features are in the index of similar issues. */
  indexed: Flag;
  data: Uint8Array;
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

interface IssueNotes {
  id: Generated<number>;
  issue_id: number;
  project_id: number;
  at: number;
  /** The name of its writer's token. */
  author: string | null;
  text: string;
  /** Whether strict readers get it. */
  for_strict: Flag;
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

// Tallies. A row counts the events that have its key, and goes with the last of them.

interface Tally {
  issue_id: number;
  events: number;
}

/** An empty environment or release stands for all of them. */
interface IssueScopes extends Tally {
  /** In lower case. */
  environment: string;
  release: string;
  /** The environment as its first event spelled it. */
  spelling: string;
  users: number;
  first_seen: number;
  last_seen: number;
}

interface IssueUsers extends Tally {
  user_hash: string;
  environment: string;
  release: string;
}

interface IssueValues extends Tally {
  project_id: number;
  key: string;
  value: string;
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

/** What a user's expired events added to an issue's tallies, so that erasing the user can take it out. */
interface ExpiredTallies {
  project_id: number;
  issue_id: number;
  user_hash: string;
  expired_at: number;
  data: Uint8Array;
}

// Analysis

/** An issue's facts as one view may show them. */
interface Analyses {
  issue_id: number;
  view: 'labelled' | 'strict';
  builder: number;
  /** The project's `vocabulary` at the time. */
  vocabulary: string | null;
  analysed_at: number;
  /** JSON: what a list shows. */
  summary: string;
  essence: Uint8Array;
  /** The pinned event with what the repository added, so that every relay serves the pages that were priced. */
  origin: Uint8Array | null;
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

interface IssueCauses {
  issue_id: number;
  cause_id: number;
  /** 0 is the deepest. */
  position: number;
  /** In hundredths. */
  share: number;
}

// Releases

interface Releases {
  id: Generated<number>;
  project_id: number;
  version: string;
  first_seen: number;
  /** Whether a token holder named it. Any sender can make up the others. */
  registered: Generated<Flag>;
  /** The time of the request that first named its project. Releases that share it were made together. */
  registered_at: Generated<number | null>;
  commit_sha: Generated<string | null>;
  released_at: Generated<number | null>;
  deployed_at: Generated<number | null>;
  sessions: Generated<number>;
  crashed: Generated<number>;
  unhandled: Generated<number>;
  /** Its place in the project's order of releases: the newer has the higher. Null until it is placed. */
  position: Generated<number | null>;
  /** Bytes that sort as version numbers do, and what stands before the numbers. Null for a name such as a hash. */
  version_key: Generated<Uint8Array | null>;
  package: Generated<string | null>;
  /** When it reached any environment, and when production. */
  arrived_at: Generated<number | null>;
  live_at: Generated<number | null>;
  /** It is listed last: it ran only in development, or only senders named it in a project that records deploys. */
  minor: Generated<Flag>;
  /** Rises when its commits or environments change, and is 0 once the `place` job has looked at them. */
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

/** A release as senders reported it from one environment, with the traffic that it has served there. */
interface ReleaseEnvironments {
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
  /** Whether a browser's scripts had debug ids. A script without one is then not the app's. */
  debug_ids: Flag;
}

interface Sessions {
  project_id: number;
  sid: string;
  crashed: Flag;
  unhandled: Generated<Flag>;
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

// Uploads and source

/** What one relay found when it last fetched or looked at a project's repository. */
interface Checkouts {
  project_id: number;
  /** Stands for the relay's machine and data folder. */
  disk: string;
  /** When to look again. */
  due_at: number;
  /** A digest of its branches and tags. Null until git has read it. */
  refs: string | null;
  /** JSON: the ids of the latest releases whose commits it has. */
  releases: string;
  trouble: 'failed' | 'too-large' | null;
  error: string | null;
}

/** A piece of a bundle on its way in. */
interface UploadChunks {
  /** Its SHA-1, behind the project that the uploader is bound to. */
  name: string;
  project_id: number | null;
  received_at: number;
  data: Uint8Array;
  gzipped: 0 | 1;
}

/** One upload, as one project holds it. Events see it only once it has a link. */
interface Bundles {
  id: Generated<number>;
  project_id: number;
  checksum: string;
  used_at: number;
}

/** A release and dist that a bundle was uploaded for. Each is empty when it was not given. */
interface BundleLinks {
  bundle_id: number;
  version: string;
  dist: string;
  /** The project's revision that made it. Of two files with one name, the later wins. */
  revision: number;
}

interface Artifacts {
  bundle_id: number;
  number: number;
  /** An original JavaScript source file counts as a script. A `source` is a file of a native or JVM source bundle. */
  kind:
    | 'script'
    | 'map'
    | 'mapping'
    | 'mapping-index'
    | `object-with-${'lines' | 'symbols' | 'nothing'}`
    | 'pdb'
    | 'source-bundle'
    | 'source';
  url: string;
  debug_id: string | null;
  /** Where a script says that its map is. Its own URL, when the map is inline. */
  map_url: string | null;
}

/** A file's deflated bytes, cut so that no row is large. A mapping, object or PDB is cut first, and then deflated. */
interface ArtifactParts {
  bundle_id: number;
  number: number;
  position: number;
  data: Uint8Array;
}

/** Rises whenever a project's artifacts change, which is how every relay knows that its look-ups are out of date. */
interface ArtifactRevisions {
  project_id: number;
  revision: number;
}

/** A debug id or release whose upload would map more of an issue's frames. */
interface IssueWaits {
  project_id: number;
  awaited: string;
  issue_id: number;
}

/** The known text of a run of files, of an upload, or of all of them together, named for what it was made from. */
interface VocabularyTables {
  project_id: number;
  name: string;
  data: Uint8Array;
}

// Alerts, and the bridge to Sentry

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

interface SentryIssues {
  project_id: number;
  sentry_id: string;
  /** In capitals. */
  short_id: string | null;
  permalink: string | null;
  /** As of the last time that it was synchronized. */
  status: SentryStatus;
  /** JSON: what Sentry said beside the status then, such as a release. Empty before it was first read. */
  terms: Generated<string>;
  /** Set while Sentry does not know the release of a fix: the earliest time to name it again. */
  retry_at: Generated<number | null>;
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

export interface Tables {
  migrations: { name: string };
  heartbeat: { beats: number };
  /** The versions of grouping and of the builder that issues have been brought to, or queued for. */
  versions: { name: string; version: number };

  projects: Projects;
  project_keys: ProjectKeys;
  /** Apps may go on sending to these, so no project can take one. A deleted project's may go to a new project. */
  revoked_keys: { public_key: string; for_good: Flag };
  tokens: Tokens;
  /** The projects of a token that is bound to several. */
  token_projects: { token_id: number; project_id: number };
  sealed_tokens: SealedTokens;
  oauth_grants: OAuthGrants;
  oauth_secrets: OAuthSecrets;
  counters: Counters;
  /** The counters of deleted projects, so that a total never falls. */
  past_counters: { name: string; count: number };

  inbox: Inbox;
  outbox: Outbox;
  jobs: Jobs;

  events: Events;
  stacks: Stacks;
  /** Events that went early, to make room or at their user's wish. One that is sent again is still a repeat. */
  deleted_events: { project_id: number; event_id: string; received_at: number };
  feedback: Feedback;
  spans: TraceChunks;
  logs: TraceChunks;
  vouches: Vouches;

  issues: Issues;
  /** How many issues have each status, so that a list need not count them. */
  issue_totals: { project_id: number; status: Status; issues: number };
  issue_aliases: IssueAliases;
  issue_hashes: IssueHashes;
  pins: Pins;
  issue_history: IssueHistory;
  issue_notes: IssueNotes;
  late_events: LateEvents;

  issue_hours: Tally & { hour: number };
  issue_scopes: IssueScopes;
  issue_users: IssueUsers;
  issue_values: IssueValues;
  issue_visitors: Tally & SampledVisitor;
  expired_tallies: ExpiredTallies;
  traffic: SampledVisitor & { day: number };

  analyses: Analyses;
  issue_features: IssueFeatures;
  similar_issues: SimilarIssues;
  issue_causes: IssueCauses;
  issue_words: { issue_id: number; project_id: number; fragment: number };

  releases: Releases;
  release_commits: ReleaseCommits;
  release_environments: ReleaseEnvironments;
  /** What runs in each environment, whose name is in lower case. */
  running_releases: { project_id: number; environment: string; release: string };
  sessions: Sessions;
  changes: Changes;

  checkouts: Checkouts;
  upload_chunks: UploadChunks;
  bundles: Bundles;
  bundle_links: BundleLinks;
  artifacts: Artifacts;
  artifact_parts: ArtifactParts;
  artifact_revisions: ArtifactRevisions;
  issue_waits: IssueWaits;
  vocabulary_tables: VocabularyTables;

  alert_lanes: AlertLanes;
  alert_environments: AlertEnvironments;
  sentry_issues: SentryIssues;
  sentry_links: SentryLinks;
  sentry_lookups: SentryLookups;
  sentry_map_lookups: SentryMapLookups;
}

export type Row<T extends keyof Tables> = Selectable<Tables[T]>;
