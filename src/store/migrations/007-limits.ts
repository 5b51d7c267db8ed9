import type { ColumnTypes } from '../dialect.ts';

export function limits({ int, uncompressed }: ColumnTypes): string {
  const project = `project_id ${int} not null references projects on delete cascade`;
  const retried = (table: string) => `
    alter table ${table} add column attempts ${int} not null default 0;
    alter table ${table} add column error text`;
  const agedByProject = (table: string) => `
    drop index ${table}_age;
    create index ${table}_age on ${table} (project_id, received_at)`;
  const ofUser = (table: string) => `
    alter table ${table} add column user_hash text;
    create index ${table}_user on ${table} (project_id, user_hash) where user_hash is not null`;

  return `
    alter table essences add column project_id ${int} not null default 0;
    drop index essences_due;
    create index essences_due on essences (project_id, due_at) where due_at is not null;
    ${retried('essences')};
    create index essences_failed on essences (issue_id) where error is not null;
    ${retried('replays')};
    create index replays_due on replays (project_id, due_at);

    ${['events', 'spans', 'logs', 'feedback', 'sessions'].map(agedByProject).join(';')};
    ${['spans', 'logs', 'feedback'].map(ofUser).join(';')};

    alter table upload_chunks add column gzipped ${int} not null default 0;
    ${uncompressed('upload_chunks', 'data')};
    ${uncompressed('artifact_parts', 'data')};
    ${uncompressed('inbox', 'body')};
    ${uncompressed('outbox', 'body')};

    create table deleted_events (
      ${project}, event_id text not null, received_at ${int} not null, primary key (project_id, event_id)
    );
    create index deleted_events_age on deleted_events (project_id, received_at);
    create table revoked_keys (public_key text primary key, for_good ${int} not null);
    create table past_counters (name text primary key, count ${int} not null)`;
}
