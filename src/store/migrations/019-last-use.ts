import type { ColumnTypes } from '../dialect.ts';

export function lastUse({ int }: ColumnTypes): string {
  // The last statement drops a row that counted all users with only an email address as one.
  return `
    alter table tokens add column used_at ${int};
    alter table project_keys add column created_at ${int};
    alter table project_keys add column used_at ${int};
    alter table issue_aliases add column search text;
    alter table issue_aliases add column user_hash text;
    delete from issue_values where key = 'user' and value = '[email]'`;
}
