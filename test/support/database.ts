import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { describe } from 'vitest';
import { postgresUrl } from './optional.ts';

/** Runs a suite once on each database. */
export function onBothDatabases(name, suite) {
  describe(`${name}, on SQLite`, () => suite('sqlite'));
  describe.skipIf(!postgresUrl)(`${name}, on PostgreSQL`, () => suite('postgres'));
}

/** An empty place for a relay's data: `data` and `databaseUrl` are settings, and `flags` say the same to a command. */
export async function createDatabase(kind = 'sqlite') {
  const data = mkdtempSync(join(tmpdir(), 'essence-test-'));
  const removeFolder = () => rmSync(data, { recursive: true, force: true });
  if (kind === 'sqlite') return { data, flags: ['--data', data], remove: async () => removeFolder() };

  const name = `essence_${randomUUID().replaceAll('-', '')}`;
  await administer(`create database ${name}`);
  const databaseUrl = new URL(`/${name}`, postgresUrl).href;
  return {
    data,
    databaseUrl,
    flags: ['--data', data, '--database-url', databaseUrl],
    async remove() {
      removeFolder();
      await administer(`drop database ${name} with (force)`);
    },
  };
}

async function administer(statement) {
  const client = new pg.Client(postgresUrl);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}
