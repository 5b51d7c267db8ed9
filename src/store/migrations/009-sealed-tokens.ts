import type { ColumnTypes } from '../dialect.ts';

export function sealedTokens({ int }: ColumnTypes): string {
  return `
    create table sealed_tokens (
      hash text primary key, kind text not null, token_id ${int} references tokens on delete cascade,
      sealed text not null, expires_at ${int} not null
    );
    create index sealed_tokens_token on sealed_tokens (token_id)`;
}
