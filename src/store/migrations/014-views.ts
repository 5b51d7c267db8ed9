import type { ColumnTypes } from '../dialect.ts';

/** Nobody knows where the events of an existing project came from, so it counts as exposed. */
export function views({ int }: ColumnTypes): string {
  return `
    alter table tokens add column agent ${int} not null default 0;
    alter table tokens add column labelled ${int} not null default 0;
    alter table projects add column webhook_labelled ${int} not null default 0;
    alter table projects add column exposed ${int} not null default 0;
    update projects set exposed = 1`;
}
