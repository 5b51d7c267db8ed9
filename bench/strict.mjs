// Indexes a generated repository of 20,000 files, and then a commit that changes 20 of them.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createProject } from '../dist/src/projects/projects.js';
import { buildVocabulary } from '../dist/src/source/vocabulary/build.js';
import { readKnown } from '../dist/src/source/vocabulary/read.js';
import { setUpStore } from '../dist/src/store/setup.js';

const FILES = 20_000;
const WORDS = 'cart order price total line user item tax rate plan seat gift card note page view list'.split(
  ' ',
);

/** About 4 KB, with 24 names and 12 messages that no other file has. */
function sourceOf(number) {
  const word = (at) => WORDS[(number * 7 + at * 3) % WORDS.length];
  const functions = Array.from({ length: 12 }, (_, at) => {
    const name = `${word(at)}${word(at + 1)}Of${number.toString(36)}${at}`;
    return `/** Gives the ${word(at)} of a ${word(at + 2)}, or fails when there is none. */
export function ${name}(${word(at + 2)}, options) {
  const found = ${word(at + 2)}.${name}s.find((entry) => entry.id === options.id);
  if (!found) throw new Error(\`No ${word(at)} \${options.id} in ${name}\`);
  return { ...found, kind: '${word(at + 4)}' };
}`;
  });
  return functions.join('\n\n');
}

function commit(repo, numbers, salt) {
  for (let start = 0; start < numbers.length; start += 1000) {
    const files = numbers.slice(start, start + 1000).map((number) => {
      const text = sourceOf(number + salt);
      return `M 100644 inline src/${number % 200}/file${number}.js\ndata ${text.length}\n${text}\n`;
    });
    const parent = start + salt > 0 ? 'from main^0\n' : '';
    const input = `commit refs/heads/main\ncommitter Bench <bench@example.com> 0 +0000\ndata 0\n${parent}${files.join('')}`;
    execFileSync('git', ['-C', repo, 'fast-import', '--quiet'], { input });
  }
  return execFileSync('git', ['-C', repo, 'rev-parse', 'HEAD']).toString().trim();
}

async function measure(name, store, sources) {
  const [started, used, before] = [performance.now(), process.cpuUsage(), process.memoryUsage.rss()];
  let peak = before;
  const sampling = setInterval(() => {
    peak = Math.max(peak, process.memoryUsage.rss());
  }, 20);
  await buildVocabulary(store, sources);
  clearInterval(sampling);
  const { user, system } = process.cpuUsage(used);
  const seconds = `${((user + system) / 1e6).toFixed(1)} s of CPU, ${((performance.now() - started) / 1000).toFixed(1)} s in all`;
  console.log(`${name}: ${seconds}, ${Math.round((peak - before) / 1e6)} MB more memory at the peak`);
}

export async function run() {
  const data = mkdtempSync(join(tmpdir(), 'essence-bench-'));
  const repo = join(data, 'repo');
  execFileSync('git', ['init', '--quiet', '--initial-branch', 'main', repo]);
  const store = await setUpStore({ data });
  const { id } = await createProject(store, 'large', { repo });

  const at = (sha) => ({ projectId: id, repo, commits: [sha], uploads: [] });
  const all = Array.from({ length: FILES }, (_, number) => number);
  await measure('20,000 files', store, at(commit(repo, all, 0)));
  await measure(
    '20 of them changed',
    store,
    at(
      commit(
        repo,
        all.filter((number) => number % 1001 === 0),
        FILES,
      ),
    ),
  );
  console.log(
    `The vocabulary takes ${Math.round((await readKnown(store.db, id)).vocabulary.length / 1e6)} MB.`,
  );
  await store.close();
  rmSync(data, { recursive: true });
}
