import { promisify } from 'node:util';
import { deflateRaw, inflateRaw } from 'node:zlib';
import type { Table } from '../../../essence/strict/table.ts';
import type { Db } from '../../store/store.ts';
import type { SourceFile } from './extract.ts';

/** A piece of a project's source. Its table is made only if none of that name is stored. */
export interface Part {
  name: string;
  files(): AsyncIterable<SourceFile>;
}

export async function readTable(db: Db, projectId: number, name: string): Promise<Table | undefined> {
  const row = await db
    .selectFrom('vocabulary_tables')
    .select('data')
    .where((table) => table.and({ project_id: projectId, name }))
    .executeTakeFirst();
  return row && promisify(inflateRaw)(row.data);
}

export async function tableNames(db: Db, projectId: number): Promise<string[]> {
  const rows = await db
    .selectFrom('vocabulary_tables')
    .select('name')
    .where('project_id', '=', projectId)
    .execute();
  return rows.map(({ name }) => name);
}

export async function saveTable(db: Db, projectId: number, name: string, table: Table): Promise<void> {
  await db
    .insertInto('vocabulary_tables')
    .values({ project_id: projectId, name, data: await promisify(deflateRaw)(table, { level: 1 }) })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}
