import type { ColumnTypes } from '../dialect.ts';

export function jobs({ id, int, blob }: ColumnTypes): string {
  return `
    create table jobs (
      id ${id}, project_id ${int} not null, kind text not null, key text not null, cursor text, due_at ${int},
      again_at ${int}, lease text, attempts ${int} not null default 0, error text, unique (project_id, kind, key)
    );
    create index jobs_due on jobs (project_id, kind, due_at, id);
    create index jobs_order on jobs (project_id, kind, id);

    insert into jobs (project_id, kind, key, due_at)
      select project_id, 'upgrade', cast(id as text), 0 from issues order by last_seen desc;
    insert into jobs (project_id, kind, key, cursor, due_at)
      select project_id, 'regroup', cast(issue_id as text), '{"after":null,"successors":' || successors || '}', 0 from replays;
    insert into jobs (project_id, kind, key, cursor, due_at)
      select project_id, 'sentry-import', '', import, case when import like '%"running":true%' then 0 end
      from sentry_bridges where import is not null;
    insert into jobs (project_id, kind, key, due_at) select id, 'place', '', 0 from projects;

    create table versions (name text primary key, version ${int} not null);
    insert into versions select 'grouping', 2
      where exists (select 1 from issues) and not exists (select 1 from issue_hashes where hash like '1:%');
    delete from issue_hashes where hash like '1:%';
    drop index issue_hashes_unseen;
    alter table issue_hashes rename column sighting to statement;
    delete from issue_features;
    update pins set indexed = 0;

    alter table projects add column deleted ${int} not null default 0;
    create index projects_deleted on projects (deleted);
    alter table projects add column vocabulary text;
    update projects set vocabulary = (select nullif(edition, '') from vocabularies where project_id = projects.id);

    drop index issues_review;
    drop index issues_resolved;
    drop index issues_status;
    create index issues_status on issues (project_id, status, id);
    alter table issues drop column fix_review_at;
    alter table issues drop column fix_judged_at;
    alter table issues add column announce text;
    alter table issues add column trend ${int} not null default 100;
    alter table issues add column demotions ${int} not null default 0;
    alter table issues add column set_apart_by text not null default '[]';
    update issues set announce = (select announce from essences where issue_id = issues.id),
      demotions = 7 - priority / 1000000000;

    create table issue_totals (
      project_id ${int} not null references projects on delete cascade, status text not null, issues ${int} not null,
      primary key (project_id, status)
    );
    insert into issue_totals select project_id, status, count(*) from issues group by project_id, status;

    create table analyses (
      issue_id ${int} not null references issues on delete cascade, view text not null, builder ${int} not null,
      vocabulary text, analysed_at ${int} not null, summary text not null, essence ${blob} not null, origin ${blob},
      primary key (issue_id, view)
    );

    drop table issue_words;
    create table issue_words (
      issue_id ${int} not null references issues on delete cascade, project_id ${int} not null,
      fragment ${int} not null, primary key (issue_id, fragment)
    );
    create index issue_words_search on issue_words (project_id, fragment, issue_id);
    update issues set indexed_search = null;
    drop index issues_unindexed;
    create index issues_unindexed on issues (project_id) where indexed_search is null;

    drop table essences;
    drop table replays;
    drop table vocabularies;
    drop table sentry_bridges`;
}
