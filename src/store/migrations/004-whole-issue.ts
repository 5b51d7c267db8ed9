import type { ColumnTypes } from '../dialect.ts';

export function wholeIssue({ int }: ColumnTypes): string {
  const project = `project_id ${int} not null references projects on delete cascade`;
  const issue = `issue_id ${int} not null references issues on delete cascade`;
  const scope = 'environment text not null, release text not null';

  return `
    create table token_projects (
      token_id ${int} not null references tokens on delete cascade, ${project}, primary key (token_id, project_id)
    );
    alter table projects add column noise_off text not null default '[]';

    alter table issues add column tallied ${int} not null default 0;
    alter table issues add column visitor_cutoff ${int};
    alter table issues add column first_release text;
    alter table issues add column new_in_latest ${int} not null default 0;
    alter table issues add column noise text;
    alter table issues add column priority ${int} not null default 0;
    alter table issues add column indexed_search text;
    create index issues_untallied on issues (id) where tallied = 0;
    create index issues_unindexed on issues (id) where indexed_search is null;
    create index issues_status on issues (project_id, status);
    create index issues_first_release on issues (project_id, first_release);
    create index issues_new_in_latest on issues (project_id, new_in_latest, first_release);
    create index issues_priority on issues (priority, id);
    create index issues_first_seen on issues (first_seen, id);
    create index issues_project_priority on issues (project_id, priority, id);
    create index issues_project_first_seen on issues (project_id, first_seen, id);
    drop index issues_trace;
    create index issues_trace on issues (pin_trace_id);

    alter table events add column tallied ${int} not null default 0;
    alter table events add column trace_id text;
    alter table events add column span_id text;
    alter table events add column parent_span_id text;
    alter table events add column on_server ${int} not null default 0;
    create index events_untallied on events (issue_id) where tallied = 0;
    create index events_trace on events (trace_id, on_server, at) where trace_id is not null;

    alter table essences add column linked_text text;
    alter table essences add column linked_projects text;

    create table issue_values (
      ${issue}, key text not null, value text not null, events ${int} not null, at ${int} not null,
      event_id text not null, primary key (issue_id, key, value)
    );
    create index issue_values_search on issue_values (key, value, issue_id);
    create table issue_visitors (
      ${issue}, visitor ${int} not null, project_id ${int} not null, traits text not null,
      primary key (issue_id, visitor)
    );
    create index issue_visitors_project on issue_visitors (project_id, visitor);
    create table traffic (
      ${project}, day ${int} not null, visitor ${int} not null, traits text not null,
      primary key (project_id, day, visitor)
    );
    create index traffic_visitor on traffic (project_id, visitor, day);
    create table issue_scopes (
      ${issue}, ${scope}, events ${int} not null, users ${int} not null, first_seen ${int} not null,
      last_seen ${int} not null, primary key (issue_id, environment, release)
    );
    create table issue_scope_users (
      ${issue}, user_hash text not null, ${scope}, primary key (issue_id, user_hash, environment, release)
    );
    create table issue_causes (
      ${issue}, cause_id ${int} not null references issues on delete cascade, position ${int} not null,
      share ${int} not null, primary key (issue_id, cause_id)
    );
    create index issue_causes_cause on issue_causes (cause_id);
    create table issue_words (${issue}, fragment ${int} not null, primary key (issue_id, fragment));
    create index issue_words_search on issue_words (fragment, issue_id)`;
}
