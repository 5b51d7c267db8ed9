import type { Db } from '../store/store.ts';
import { SECOND } from '../time.ts';
import type { LastUse } from './last-use.ts';
import { listProjects, type Project } from './projects.ts';

/** The projects by key, in memory: ingest needs no query, and still knows the upstream when the database is down. */
export interface Directory {
  /** Throws when the key is unknown here and the database cannot be asked. */
  byKey(publicKey: string): Promise<Project | undefined>;
  all(): Project[];
  refresh(): Promise<void>;
  close(): void;
}

/** How long a change on another relay, such as a revoked key, takes to arrive. */
const REFRESH_EVERY = SECOND;

export async function openDirectory(db: Db, lastUse: LastUse): Promise<Directory> {
  let projects: Project[] = [];
  let byKey = new Map<string, Project>();
  let started = 0;
  let applied = 0;

  async function refresh(): Promise<void> {
    const reading = ++started;
    const fresh = await listProjects(db);
    if (reading < applied) return;
    applied = reading;
    projects = fresh;
    byKey = new Map(projects.flatMap((project) => project.keys.map(({ publicKey }) => [publicKey, project])));
  }

  await refresh();
  // When the database is down, the last list is the best there is.
  const timer = setInterval(() => refresh().catch(() => {}), REFRESH_EVERY).unref();

  async function find(publicKey: string): Promise<Project | undefined> {
    if (byKey.has(publicKey) || !/^\w{1,64}$/.test(publicKey)) return byKey.get(publicKey);
    // Another relay may have made it a moment ago.
    const exists = await db
      .selectFrom('project_keys')
      .select('id')
      .where('public_key', '=', publicKey)
      .executeTakeFirst();
    if (exists) await refresh();
    return byKey.get(publicKey);
  }

  return {
    refresh,
    all: () => projects,
    close: () => clearInterval(timer),
    async byKey(publicKey) {
      const project = await find(publicKey);
      if (project) lastUse.note('project_keys', publicKey);
      return project;
    },
  };
}
