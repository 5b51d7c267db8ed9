import type { ColumnTypes } from '../dialect.ts';

export function statements({ int }: ColumnTypes): string {
  return `
    alter table issue_hashes add column family text;
    alter table issue_hashes add column sighting text;
    alter table issue_hashes add column seen_at ${int} not null default 0;
    create index issue_hashes_family on issue_hashes (project_id, family, seen_at);
    create index issue_hashes_unseen on issue_hashes (issue_id) where seen_at = 0`;
}
