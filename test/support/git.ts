import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';

export const DAY = 86_400_000;
export const HISTORY_BEGINS = Date.now() - 30 * DAY;

/** A folder for the rest of the test. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'essence-git-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A real repository for the rest of the test, with `files` in its first commit. Its commits are a day apart. */
export function createRepository(files, ...initFlags) {
  const path = scratchFolder();
  let commits = 0;

  const git = (...args) => pipe(undefined, ...args);

  function pipe(input, ...args) {
    const date = new Date(HISTORY_BEGINS + commits * DAY).toISOString();
    const env = {
      PATH: process.env.PATH,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_AUTHOR_DATE: date,
      GIT_COMMITTER_DATE: date,
    };
    const identity = ['-c', 'user.name=Test Author', '-c', 'user.email=author@example.com'];
    return execFileSync('git', [...identity, ...args], { cwd: path, env, input, stdio: 'pipe' })
      .toString()
      .trim();
  }

  function write(contents) {
    for (const [name, text] of Object.entries(contents)) {
      mkdirSync(dirname(join(path, name)), { recursive: true });
      writeFileSync(join(path, name), text);
    }
  }

  /** Gives the new commit's hash. */
  function commit(message, contents = {}) {
    write(contents);
    commits++;
    git('add', '--all');
    git('commit', '--allow-empty', '--message', message);
    return git('rev-parse', 'HEAD');
  }

  /** Gives the clone's folder. */
  function clone(...flags) {
    const folder = scratchFolder();
    git('clone', ...flags, pathToFileURL(path).href, folder);
    return folder;
  }

  git('init', '--initial-branch', 'main', ...initFlags);
  return { path, first: commit('Start', files), git, pipe, write, commit, clone };
}
