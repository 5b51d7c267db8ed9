import type { ColumnTypes } from '../dialect.ts';

/**
 * Rows that had no count of events start at 0, and each issue's `upgrade` job counts them. That job also reads
 * `events.tallied`, which stays because SQLite would have to write every event again to drop it.
 */
export function tallies({ int, blob }: ColumnTypes): string {
  const issue = `issue_id ${int} not null references issues on delete cascade`;
  const scope = 'environment text not null, release text not null';
  const facets = (kind: string) => `from issue_facets where kind = '${kind}'`;
  return `
    create table scopes (
      ${issue}, ${scope}, spelling text not null, events ${int} not null, users ${int} not null,
      first_seen ${int} not null, last_seen ${int} not null, primary key (issue_id, environment, release)
    );
    insert into scopes
      select issue_id, lower(environment), release, min(environment), sum(events), sum(users), min(first_seen), max(last_seen)
      from issue_scopes group by 1, 2, 3;
    insert into scopes
      select issue_id, lower(value), '', value, 0, 0, first_seen, first_seen ${facets('environment')} on conflict do nothing;
    insert into scopes
      select issue_id, '', value, '', 0, 0, first_seen, first_seen ${facets('release')} on conflict do nothing;
    drop table issue_scopes;
    alter table scopes rename to issue_scopes;

    create table users (
      ${issue}, user_hash text not null, ${scope}, events ${int} not null,
      primary key (issue_id, user_hash, environment, release)
    );
    insert into users
      select distinct issue_id, user_hash, coalesce(lower(environment), ''), coalesce(release, ''), 0
      from issue_users left join issue_scope_users using (issue_id, user_hash);
    drop table issue_users;
    drop table issue_scope_users;
    alter table users rename to issue_users;

    drop index issue_values_search;
    alter table issue_values add column project_id ${int} not null default 0;
    update issue_values set project_id = (select project_id from issues where id = issue_id);
    create index issue_values_search on issue_values (project_id, key, value, issue_id);
    alter table issue_visitors add column events ${int} not null default 0;

    create table expired_tallies (
      project_id ${int} not null, ${issue}, user_hash text not null, expired_at ${int} not null, data ${blob} not null,
      primary key (issue_id, user_hash)
    );
    create index expired_tallies_age on expired_tallies (project_id, expired_at);

    drop index events_untallied;
    drop index events_issue;
    create index events_issue on events (issue_id, at, event_id);
    alter table events add column user_hash text;
    create index events_user on events (project_id, user_hash) where user_hash <> '';

    drop index issues_untallied;
    alter table issues drop column tallied;
    alter table issues add column pin_user_hash text;
    alter table issues add column unattributed ${int} not null default 0`;
}
