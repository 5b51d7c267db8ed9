import type { ColumnTypes } from '../dialect.ts';

export function strict({ int, blob }: ColumnTypes): string {
  const project = `project_id ${int} not null references projects on delete cascade`;

  return `
    alter table tokens add column strict ${int} not null default 0;
    create table vouches (
      ${project}, event_id text not null, digest text not null, primary key (project_id, event_id)
    );
    create table vocabularies (
      ${project} primary key, wanted ${int} not null default 1, due_at ${int}, edition text not null default ''
    );
    create table vocabulary_tables (
      ${project}, name text not null, data ${blob} not null, primary key (project_id, name)
    )`;
}
