// Uploaded source maps and debug files, and the regroupings that they set off.
import type { Generated } from 'kysely';

/** A piece of a bundle on its way in. */
interface UploadChunks {
  /** Its SHA-1, behind the project that the uploader is bound to. */
  name: string;
  project_id: number | null;
  received_at: number;
  data: Uint8Array;
  gzipped: 0 | 1;
}

/** One upload, as one project holds it. Events see it only once it has a link. */
interface Bundles {
  id: Generated<number>;
  project_id: number;
  checksum: string;
  used_at: number;
}

/** A release and dist that a bundle was uploaded for. Each is empty when it was not given. */
interface BundleLinks {
  bundle_id: number;
  version: string;
  dist: string;
  /** The project's revision that made it. Of two files with one name, the later wins. */
  revision: number;
}

interface Artifacts {
  bundle_id: number;
  number: number;
  /** An original JavaScript source file counts as a script. A `source` is a file of a native or JVM source bundle. */
  kind:
    | 'script'
    | 'map'
    | 'mapping'
    | 'mapping-index'
    | `object-with-${'lines' | 'symbols' | 'nothing'}`
    | 'pdb'
    | 'source-bundle'
    | 'source';
  url: string;
  debug_id: string | null;
  /** Where a script says that its map is. Its own URL, when the map is inline. */
  map_url: string | null;
}

/** A file's deflated bytes, cut so that no row is large. A mapping, object or PDB is cut first, and then deflated. */
interface ArtifactParts {
  bundle_id: number;
  number: number;
  position: number;
  data: Uint8Array;
}

/** Rises whenever a project's artifacts change, which is how every relay knows that its look-ups are out of date. */
interface ArtifactRevisions {
  project_id: number;
  revision: number;
}

/** A debug id or release whose upload would map more of an issue's frames. */
interface IssueWaits {
  project_id: number;
  awaited: string;
  issue_id: number;
}

/** An issue whose events are being mapped and grouped again. */
interface Regroupings {
  issue_id: number;
  project_id: number;
  due_at: number;
  /** Rises with each claim and each restart, so that a step that was overtaken writes nothing. */
  turn: Generated<number>;
  /** JSON: how far it has come. Null at the start. */
  cursor: Generated<string | null>;
  /** JSON: the issues that its events went to. */
  successors: Generated<string>;
  /** The id of the pinned event, once that has gone to a successor. */
  departed_pin: Generated<string | null>;
}

export interface ArtifactTables {
  upload_chunks: UploadChunks;
  bundles: Bundles;
  bundle_links: BundleLinks;
  artifacts: Artifacts;
  artifact_parts: ArtifactParts;
  artifact_revisions: ArtifactRevisions;
  issue_waits: IssueWaits;
  /** Named by a released migration. It has nothing to do with Sentry's session replays. */
  replays: Regroupings;
}
