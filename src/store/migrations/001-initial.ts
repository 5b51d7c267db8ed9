import type { ColumnTypes } from '../dialect.ts';

export function initial({ id, int, blob, wideRows }: ColumnTypes): string {
  const project = `project_id ${int} not null references projects on delete cascade`;
  const issue = `issue_id ${int} not null references issues on delete cascade`;
  // A queue has no foreign key, so that one deleted project cannot fail the commit that others share.
  const queue = `id ${id}, project_id ${int} not null, received_at ${int} not null, event_id text,
    encoding text not null, size ${int} not null, client text not null, due_at ${int}, lease text,
    attempts ${int} not null default 0, error text`;
  const traceChunks = `${project}, trace_id text not null, digest text not null, received_at ${int} not null,
    data ${blob} not null, primary key (project_id, trace_id, digest)`;

  return `
    create table heartbeat (beats ${int} not null);
    insert into heartbeat values (0);

    create table projects (
      id ${id}, slug text not null unique, salt text not null, upstream_dsn text, repo text, webhook_url text,
      webhook_secret text not null, scrub text not null, issue_count ${int} not null default 0
    );
    create table project_keys (id ${id}, ${project}, public_key text not null unique, dsn_id text not null);
    create table tokens (
      id ${id}, hash text not null unique, name text, scopes text not null,
      project_id ${int} references projects on delete cascade, created_at ${int} not null
    );

    create table inbox (${queue}, body ${blob} not null);
    create index inbox_due on inbox (project_id, due_at, id, size, received_at);
    create table outbox (${queue}, kind text not null, urgent ${int} not null, body ${blob} not null);
    create index outbox_order on outbox (project_id, kind, urgent, id, due_at, size);
    create table counters (${project}, name text not null, count ${int} not null, primary key (project_id, name));

    create table releases (
      id ${id}, ${project}, version text not null, first_seen ${int} not null,
      registered ${int} not null default 0, commit_sha text, released_at ${int}, deployed_at ${int},
      sessions ${int} not null default 0, crashed ${int} not null default 0, unique (project_id, version)
    );
    create index releases_first_seen on releases (project_id, registered, first_seen);
    create table release_commits (
      release_id ${int} not null references releases on delete cascade, sha text not null,
      position ${int} not null, message text not null, author text not null, at ${int}, paths text not null,
      primary key (release_id, sha)
    );
    create table sessions (
      ${project}, sid text not null, crashed ${int} not null, received_at ${int} not null,
      primary key (project_id, sid)
    );
    create index sessions_age on sessions (received_at);
    create table changes (
      id ${id}, ${project}, kind text not null, at ${int} not null, summary text, reference text,
      release_id ${int} references releases on delete cascade, environment text
    );
    create index changes_at on changes (project_id, at);

    create table issues (
      id ${id}, ${project}, number ${int} not null, status text not null, status_at ${int} not null, pr text,
      began_at ${int} not null, first_seen ${int} not null, last_seen ${int} not null, events ${int} not null,
      users ${int} not null, latest_release_id ${int}, title text not null, culprit text, exception_type text,
      exception_value text, level text not null, actionability ${int} not null, search text not null,
      pin_clean ${int} not null, pin_mapped ${int} not null, pin_event_id text not null, pin_release_id ${int},
      pin_trace_id text, unique (project_id, number)
    );
    create index issues_last_seen on issues (last_seen, id);
    create index issues_events on issues (events, id);
    create index issues_users on issues (users, id);
    create index issues_actionability on issues (actionability, id);
    create index issues_project_last_seen on issues (project_id, last_seen, id);
    create index issues_project_events on issues (project_id, events, id);
    create index issues_project_users on issues (project_id, users, id);
    create index issues_project_actionability on issues (project_id, actionability, id);
    create index issues_began on issues (project_id, began_at);
    create index issues_release on issues (pin_release_id);
    create index issues_trace on issues (project_id, pin_trace_id);
    create index issues_pin on issues (project_id, pin_event_id);
    create table issue_aliases (
      id ${int} primary key, ${project}, number ${int} not null, ${issue}, unique (project_id, number)
    );
    create index issue_aliases_issue on issue_aliases (issue_id);
    create table issue_hashes (project_id ${int} not null, hash text not null, ${issue}, primary key (project_id, hash));
    create index issue_hashes_issue on issue_hashes (issue_id);
    create table issue_users (${issue}, user_hash text not null, primary key (issue_id, user_hash));
    create table issue_hours (${issue}, hour ${int} not null, events ${int} not null, primary key (issue_id, hour));
    create table issue_facets (
      ${issue}, kind text not null, value text not null, first_seen ${int} not null,
      primary key (issue_id, kind, value)
    );
    create index issue_facets_order on issue_facets (issue_id, kind, first_seen);
    create table issue_features (
      project_id ${int} not null, feature text not null, ${issue}, primary key (project_id, feature, issue_id)
    );
    create index issue_features_issue on issue_features (issue_id);
    create table similar_issues (
      ${issue}, other_id ${int} not null references issues on delete cascade, similarity ${int} not null,
      matched_by text not null, primary key (issue_id, other_id)
    );
    create index similar_issues_other on similar_issues (other_id);
    create table pins (${issue} primary key, indexed ${int} not null, data ${blob} not null);
    create table essences (
      ${issue} primary key, wanted ${int} not null default 1, built ${int} not null default 0, due_at ${int},
      builder ${int} not null default 0, announce text, json text, text text, source ${blob}
    );
    create index essences_due on essences (due_at) where due_at is not null;
    create index essences_builder on essences (builder);

    create table events (
      project_id ${int} not null, event_id text not null, ${issue}, at ${int} not null,
      received_at ${int} not null, data ${blob} not null, primary key (project_id, event_id)
    ) ${wideRows};
    create index events_issue on events (issue_id, at);
    create index events_age on events (received_at);
    create table feedback (
      ${project}, event_id text not null, digest text not null, received_at ${int} not null,
      message text not null, primary key (project_id, event_id, digest)
    );
    create index feedback_age on feedback (received_at);
    create table spans (${traceChunks});
    create index spans_age on spans (received_at);
    create table logs (${traceChunks});
    create index logs_age on logs (received_at)`;
}
