// What the strict view needs: each project's known text, and the events that people vouched for.
import type { Generated } from 'kysely';

interface Vouches {
  project_id: number;
  event_id: string;
  /** Of the event as it was read. A sender chooses the id, and could send another event under it later. */
  digest: string;
}

interface Vocabularies {
  project_id: number;
  /** Rises each time that the project's source may have changed. */
  wanted: Generated<number>;
  /** When it may next be brought up to date. Null while it is. */
  due_at: number | null;
  /** The name of the table that holds all of it. Empty while there is none. */
  edition: Generated<string>;
}

/** The known text of a run of files, of an upload, or of all of them together, named for what it was made from. */
interface VocabularyTables {
  project_id: number;
  name: string;
  data: Uint8Array;
}

export interface StrictTables {
  vouches: Vouches;
  vocabularies: Vocabularies;
  vocabulary_tables: VocabularyTables;
}
