import type { ColumnTypes } from '../dialect.ts';

export function agents({ id, int }: ColumnTypes): string {
  return `
    create table oauth_grants (
      token_id ${int} primary key references tokens on delete cascade,
      giver_id ${int} references tokens on delete cascade,
      client_id text not null, resource text not null, redirect_uri text not null, code_challenge text not null,
      expires_at ${int} not null
    );
    create index oauth_grants_giver on oauth_grants (giver_id);
    create index oauth_grants_expiry on oauth_grants (expires_at);

    create table oauth_secrets (
      hash text primary key, token_id ${int} not null references oauth_grants on delete cascade,
      kind text not null, expires_at ${int} not null, used_at ${int}
    );
    create index oauth_secrets_grant on oauth_secrets (token_id);

    create table issue_notes (
      id ${id}, issue_id ${int} not null references issues on delete cascade, project_id ${int} not null,
      at ${int} not null, author text, text text not null, for_strict ${int} not null
    );
    create index issue_notes_issue on issue_notes (issue_id, id)`;
}
