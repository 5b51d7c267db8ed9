// Finds the issues that events belong to, and remembers what the events showed of their statements.

import type { Row } from '../../store/schema.ts';
import { type Db, inChunks } from '../../store/store.ts';
import type { IssueRow } from '../stored/ids.ts';
import type { GroupingKeys } from './index.ts';
import { findStatement, type KnownStatement, withHashedWords } from './statements.ts';

type Known = KnownStatement & { hash: string; issueId: number };

/** Matches a batch of events in order, so that each can join an issue that an earlier one opened. */
export interface Matcher {
  /** The id of an event's issue. */
  find(keys: GroupingKeys): number | undefined;
  /** An issue as it is stored. Most came with their hashes, and need no query. */
  read(issueId: number): Promise<IssueRow | undefined>;
  /** Notes that an event went to an issue. */
  learn(keys: GroupingKeys, issueId: number): void;
  /** Writes what was learnt. The matcher's `db` must be a transaction that holds the project's lock. */
  save(): Promise<void>;
}

/** A statement's newest forms are kept, and only a few from one build, where its message may vary without end. */
const FORMS = { ofStatement: 64, inBuild: 8, read: 5000 };

export async function openMatcher(db: Db, projectId: number, batch: GroupingKeys[]): Promise<Matcher> {
  const { issues, byHash } = await readByHash(db, projectId, batch);
  const families = await readStatements(
    db,
    projectId,
    batch.filter(({ hash, statement }) => statement && !byHash.has(hash)),
  );
  const added = new Map<string, Row<'issue_hashes'>>();
  const dropped: string[] = [];

  function find({ hash, family, statement }: GroupingKeys): number | undefined {
    const known = byHash.get(hash);
    if (known || !statement) return known;
    return findStatement(withHashedWords(statement), families.get(family) ?? [])?.issueId;
  }

  async function read(id: number): Promise<IssueRow | undefined> {
    return issues.get(id) ?? db.selectFrom('issues').selectAll().where('id', '=', id).executeTakeFirst();
  }

  function learn({ hash, family, statement }: GroupingKeys, issueId: number): void {
    if (byHash.has(hash)) return;
    byHash.set(hash, issueId);
    const row = { project_id: projectId, hash, issue_id: issueId, seen_at: Date.now() };
    if (!statement) return void added.set(hash, { ...row, family: null, statement: null });

    const seen = withHashedWords(statement);
    const known = families.get(family) ?? [];
    const match = findStatement(seen, known);
    const form: KnownStatement = {
      ...seen,
      statementId: match?.issueId === issueId ? match.statementId : hash,
    };
    const earlier = known.filter(({ statementId }) => statementId === form.statementId);
    const inBuild = earlier.filter(
      ({ build, position }) => build === seen.build && position === seen.position,
    );
    if (inBuild.length >= FORMS.inBuild) return;

    const oldest = earlier[FORMS.ofStatement - 1];
    if (oldest && !added.delete(oldest.hash)) dropped.push(oldest.hash);
    families.set(family, [{ ...form, hash, issueId }, ...known.filter((one) => one !== oldest)]);
    added.set(hash, { ...row, family, statement: JSON.stringify(form) });
  }

  async function save(): Promise<void> {
    await inChunks(dropped, (hashes) =>
      db.deleteFrom('issue_hashes').where('project_id', '=', projectId).where('hash', 'in', hashes).execute(),
    );
    await inChunks([...added.values()], (rows) => db.insertInto('issue_hashes').values(rows).execute());
  }

  return { find, read, learn, save };
}

async function readByHash(db: Db, projectId: number, batch: GroupingKeys[]) {
  const wanted = new Set(batch.map(({ hash }) => hash));
  const rows = await inChunks([...wanted], (hashes) =>
    db
      .selectFrom('issue_hashes')
      .innerJoin('issues', 'issues.id', 'issue_hashes.issue_id')
      .selectAll('issues')
      .select('hash')
      .where('issue_hashes.project_id', '=', projectId)
      .where('hash', 'in', hashes)
      .execute(),
  );
  return {
    issues: new Map<number, IssueRow>(rows.map(({ hash: _, ...issue }) => [issue.id, issue])),
    byHash: new Map(rows.map(({ hash, id }) => [hash, id])),
  };
}

/** By family, newest first. */
async function readStatements(
  db: Db,
  projectId: number,
  batch: GroupingKeys[],
): Promise<Map<string, Known[]>> {
  const families = new Map(batch.map(({ family }): [string, Known[]] => [family, []]));
  const rows = await inChunks([...families.keys()], (chunk) =>
    db
      .selectFrom('issue_hashes')
      .select(['hash', 'issue_id', 'family', 'statement'])
      .where('project_id', '=', projectId)
      .where('family', 'in', chunk)
      .orderBy('seen_at', 'desc')
      .orderBy('hash')
      .limit(FORMS.read)
      .execute(),
  );
  for (const { hash, issue_id, family, statement } of rows)
    families
      .get(family ?? '')
      ?.push({ ...(JSON.parse(statement ?? '') as KnownStatement), hash, issueId: issue_id });
  return families;
}
