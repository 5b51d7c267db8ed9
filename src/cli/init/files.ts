// The files through which each agent learns of the relay and of the skill.

import { isUtf8 } from 'node:buffer';
import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { SKILL } from '../../../mcp/skill.ts';
import { Problem } from '../../problem.ts';
import { type Connection, withJsonEntry, withTomlEntry } from './entries.ts';
import type { Client } from './options.ts';

export interface FileChange {
  /** From the checkout's root. */
  name: string;
  path: string;
  /** Empty for a new file. */
  before: string;
  after: string;
}

const BYTE_ORDER_MARK = '\ufeff';

/** A skill that is there may have been edited by the team, so it stays. */
const withSkill = (text: string): string =>
  text || `---\nname: ${SKILL.name}\ndescription: ${SKILL.description}\n---\n\n${SKILL.body}`;

const FILES: [name: string, readers: Client[], edit: (text: string, connection: Connection) => string][] = [
  ['.mcp.json', ['claude', 'vscode'], (text, to) => withJsonEntry(text, to, (name) => `\${${name}}`)],
  ['.cursor/mcp.json', ['cursor'], (text, to) => withJsonEntry(text, to, (name) => `\${env:${name}}`)],
  ['.codex/config.toml', ['codex'], withTomlEntry],
  [`.agents/skills/${SKILL.name}/SKILL.md`, ['vscode', 'cursor', 'codex'], withSkill],
  [`.claude/skills/${SKILL.name}/SKILL.md`, ['claude'], withSkill],
];

/** Reads every file before any is written, so that one which cannot be edited stops all of it. */
export function planFiles(root: string, clients: Client[], connection: Connection): FileChange[] {
  // Teams link one agent's files to another's, and such a file is edited once.
  const files = new Map<string, FileChange>();
  for (const [name, readers, edit] of FILES) {
    if (!readers.some((reader) => clients.includes(reader))) continue;
    try {
      const path = followLinks(join(root, name));
      if (!path.startsWith(root + sep))
        throw new Problem('bad_request', 'is a link that leaves the checkout');
      if (files.has(path)) continue;
      const before = readText(path);
      const mark = before.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
      files.set(path, { name, path, before, after: mark + edit(before.slice(mark.length), connection) });
    } catch (error) {
      const { code, message, syscall } = error as NodeJS.ErrnoException;
      if (!syscall && !(error instanceof Problem)) throw error;
      throw new Problem(
        'bad_request',
        `${name} ${syscall ? `cannot be read (${code})` : message}. Nothing was changed. Mend it, or leave its agent out with --client.`,
      );
    }
  }
  return [...files.values()].filter(({ before, after }) => before !== after);
}

/** The real place of a file that may not exist yet. */
function followLinks(path: string): string {
  return lstatSync(path, { throwIfNoEntry: false })
    ? realpathSync(path)
    : join(followLinks(dirname(path)), basename(path));
}

function readText(path: string): string {
  const bytes = existsSync(path) ? readFileSync(path) : Buffer.alloc(0);
  if (!isUtf8(bytes)) throw new Problem('bad_request', 'is not saved as UTF-8');
  return bytes.toString();
}

export function writeFile({ name, path, after }: FileChange): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, after);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Problem('bad_request', `Cannot write ${name} (${code}). Mend that, and run this again.`);
  }
}
