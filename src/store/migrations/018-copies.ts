import type { ColumnTypes } from '../dialect.ts';

export function copies({ int }: ColumnTypes): string {
  return `
    alter table events add column failure text;
    alter table events add column failure_line ${int};
    alter table events add column reported_by ${int} not null default 1;
    create index events_failure on events (project_id, at, failure) where failure is not null`;
}
