import type { ColumnTypes } from '../dialect.ts';

export function fixes({ id, int }: ColumnTypes): string {
  const project = `project_id ${int} not null references projects on delete cascade`;
  const issue = `issue_id ${int} not null references issues on delete cascade`;
  const mostSessions = 10 ** 12;

  return `
    alter table releases add column ancestors text not null default '[]';
    alter table releases add column unexamined ${int} not null default 1;
    create index releases_unexamined on releases (project_id) where unexamined > 0;
    create index releases_project on releases (project_id, id);
    update releases set sessions = ${mostSessions} where sessions > ${mostSessions};
    update releases set crashed = ${mostSessions} where crashed > ${mostSessions};
    create table sightings (
      id ${id}, ${project}, environment text not null, release text not null, first_seen ${int} not null,
      received_at ${int} not null, sessions ${int} not null, requests ${int} not null,
      unique (project_id, environment, release)
    );

    alter table issues add column fix_release text;
    alter table issues add column fix_detail text;
    alter table issues add column fix_judged_at ${int};
    alter table issues add column fix_review_at ${int};
    create index issues_review on issues (fix_review_at) where fix_review_at is not null;
    create index issues_resolved on issues (project_id, fix_review_at) where status = 'RESOLVED';
    create index issues_fix_release on issues (project_id, fix_release) where fix_release is not null;
    create table late_events (
      ${issue}, environment text not null, release text not null, events ${int} not null,
      first_at ${int} not null, first_event_id text not null, last_at ${int} not null, last_event_id text not null,
      primary key (issue_id, environment, release)
    );
    create table issue_history (
      id ${id}, ${project}, ${issue}, at ${int} not null, action text not null, via text not null, actor text,
      release text, pr text, merged ${int}
    );
    create index issue_history_issue on issue_history (issue_id, id);
    create index issue_history_release on issue_history (project_id, release)`;
}
