import type { ColumnTypes } from '../dialect.ts';

/** Format 1 tells where a release ran only through the issues that were seen in one environment. */
export function releaseOrder({ int, blob }: ColumnTypes): string {
  return `
    alter table sightings rename to release_environments;
    alter table release_environments add column debug_ids ${int} not null default 0;
    insert into release_environments (project_id, environment, release, first_seen, received_at, sessions, requests)
      select project_id, environment, version, first_seen, first_seen, sessions, 0 from releases join (
        select latest_release_id, lower(min(value)) as environment from issues join issue_facets on issue_id = id
        where kind = 'environment' group by id, latest_release_id having count(*) = 1
      ) as seen on latest_release_id = releases.id
      where not exists (select 1 from release_environments where project_id = releases.project_id and release = version)
      order by releases.id on conflict do nothing;
    update release_environments set debug_ids = 1 where (project_id, release) in (
      select project_id, value from issue_facets join issues on id = issue_id where kind = 'debugIds'
    );
    create index release_environments_release on release_environments (project_id, release);
    create index release_environments_age on release_environments (project_id, received_at);
    alter table issues drop column latest_release_id;
    drop table issue_facets;

    drop index releases_project;
    alter table releases drop column ancestors;
    alter table releases add column position ${int};
    alter table releases add column version_key ${blob};
    alter table releases add column package text;
    alter table releases add column arrived_at ${int};
    alter table releases add column live_at ${int};
    alter table releases add column minor ${int} not null default 0;
    create index releases_listed on releases (project_id, minor, position desc);
    create index releases_order on releases (project_id, position);
    create index releases_registered on releases (project_id, registered, position);
    create index releases_versions on releases (project_id, version_key);
    create index releases_unplaced on releases (project_id, id) where position is null;
    create index changes_release on changes (release_id, at);

    create table running_releases (
      project_id ${int} not null references projects on delete cascade, environment text not null,
      release text not null, primary key (project_id, environment)
    );
    alter table projects add column latest_release text`;
}
