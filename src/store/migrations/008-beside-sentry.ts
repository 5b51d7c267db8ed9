import type { ColumnTypes } from '../dialect.ts';

export function besideSentry({ int }: ColumnTypes): string {
  const project = `project_id ${int} not null references projects on delete cascade`;
  const issue = `issue_id ${int} not null references issues on delete cascade`;

  return `
    alter table projects add column alerts text not null default '[]';
    alter table projects add column sentry text;
    alter table projects add column id_prefix text;
    alter table projects add column discard_limited ${int} not null default 0;

    alter table outbox add column lane text not null default '';
    alter table outbox add column route text;
    alter table outbox add column sent text;
    drop index outbox_order;
    create index outbox_order on outbox (project_id, kind, lane, urgent, id, due_at, size);
    create table alert_lanes (
      ${project}, lane text not null, quiet_until ${int} not null default 0, gap ${int} not null default 0,
      gone ${int} not null default 0, primary key (project_id, lane)
    );
    create table alert_environments (${issue} primary key, names text not null);

    create table sentry_bridges (
      ${project} primary key, holder text not null default '', held_until ${int} not null default 0,
      troubles text not null default '{}', import text
    );
    create table sentry_issues (
      ${project}, sentry_id text not null, short_id text, permalink text, status text not null,
      checked_at ${int} not null, imported_events ${int}, primary key (project_id, sentry_id)
    );
    create index sentry_issues_short_id on sentry_issues (short_id);
    create index sentry_issues_checked on sentry_issues (project_id, checked_at);
    create table sentry_links (
      ${issue}, project_id ${int} not null, sentry_id text not null, primary key (issue_id, sentry_id),
      foreign key (project_id, sentry_id) references sentry_issues on delete cascade
    );
    create index sentry_links_sentry on sentry_links (project_id, sentry_id);
    create table sentry_lookups (
      ${issue} primary key, ${project}, due_at ${int} not null, misses ${int} not null default 0,
      asked_until ${int} not null default 0, agreed text not null default 'unresolved'
    );
    create index sentry_lookups_due on sentry_lookups (project_id, due_at);
    create table sentry_map_lookups (
      ${project}, debug_id text not null, asked_at ${int} not null, due_at ${int} not null,
      tries ${int} not null, primary key (project_id, debug_id)
    )`;
}
