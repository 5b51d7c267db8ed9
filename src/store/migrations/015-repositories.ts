import type { ColumnTypes } from '../dialect.ts';

export function repositories({ int }: ColumnTypes): string {
  return `
    alter table projects add column repo_token text;
    alter table projects add column path_mappings text not null default '[]';
    alter table projects add column event_fetch_at ${int} not null default 0;
    create table checkouts (
      project_id ${int} not null references projects on delete cascade, disk text not null, due_at ${int} not null,
      refs text, releases text not null, trouble text, error text, primary key (project_id, disk)
    );
    alter table releases add column registered_at ${int};
    alter table issues add column source_gap text;
    alter table issues add column symbol_gap text;
    create index issues_source_gap on issues (project_id, source_gap) where source_gap is not null`;
}
