import type { ColumnTypes } from '../dialect.ts';

export function artifacts({ id, int, blob }: ColumnTypes): string {
  const project = `project_id ${int} not null references projects on delete cascade`;
  const issue = `issue_id ${int} not null references issues on delete cascade`;
  const bundle = `bundle_id ${int} not null references bundles on delete cascade`;

  return `
    create table upload_chunks (
      name text primary key, project_id ${int} references projects on delete cascade,
      received_at ${int} not null, data ${blob} not null
    );
    create index upload_chunks_age on upload_chunks (received_at);

    create table bundles (id ${id}, ${project}, checksum text not null, used_at ${int} not null);
    create index bundles_checksum on bundles (project_id, checksum);
    create index bundles_age on bundles (used_at);
    create table bundle_links (
      ${bundle}, version text not null, dist text not null, revision ${int} not null,
      primary key (bundle_id, version, dist)
    );
    create index bundle_links_release on bundle_links (version, dist);
    create table artifacts (
      ${bundle}, number ${int} not null, kind text not null, url text not null, debug_id text, map_url text,
      primary key (bundle_id, number)
    );
    create index artifacts_url on artifacts (bundle_id, url);
    create index artifacts_debug_id on artifacts (debug_id);
    create table artifact_parts (
      ${bundle}, number ${int} not null, position ${int} not null, data ${blob} not null,
      primary key (bundle_id, number, position)
    );
    create table artifact_revisions (${project} primary key, revision ${int} not null);

    create table issue_waits (project_id ${int} not null, awaited text not null, ${issue}, primary key (project_id, awaited, issue_id));
    create index issue_waits_issue on issue_waits (issue_id);
    create table replays (
      ${issue} primary key, project_id ${int} not null, due_at ${int} not null, turn ${int} not null default 0,
      cursor text, successors text not null default '[]', departed_pin text
    )`;
}
