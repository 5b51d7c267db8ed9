import type { ColumnTypes } from '../dialect.ts';

/** A pinned event counts as production's until the `upgrade` job has read it, so that no other takes its place. */
export function trueStatus({ int }: ColumnTypes): string {
  return `
    update projects set discard_limited = 1;
    alter table issues add column pin_stage ${int} not null default 3;
    alter table issues add column ignored_at_rate ${int};
    alter table releases add column unhandled ${int} not null default 0;
    alter table sessions add column unhandled ${int} not null default 0;
    alter table sentry_issues add column terms text not null default '';
    alter table sentry_issues add column retry_at ${int}`;
}
