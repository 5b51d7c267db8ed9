import type { ColumnTypes } from '../dialect.ts';

export function stacks({ int, blob, wideRows }: ColumnTypes): string {
  return `
    create table stacks (
      project_id ${int} not null references projects on delete cascade, digest text not null,
      data ${blob} not null, primary key (project_id, digest)
    ) ${wideRows};
    alter table events add column stack text;
    create index events_stack on events (stack, project_id) where stack is not null`;
}
