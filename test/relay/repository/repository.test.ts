import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { createDatabase } from '../../support/database.ts';
import { errorEvent, frame } from '../../support/events.ts';
import { createRepository as createEmpty, DAY, HISTORY_BEGINS, scratchFolder } from '../../support/git.ts';
import { startRelay, useRelay } from '../../support/relay.ts';

const relay = useRelay();

const FAILING = 'return cart.lines.length;';
const pricing = (failing = FAILING, note = 'as released') =>
  `// ${note}\nfunction total(cart) {\n  ${failing}\n}\n`;
const calling = (name, call) => `function ${name}(cart) {\n  ${call}\n}\n`;
const SHOP = {
  'src/pricing.js': pricing(),
  'src/cart.js': calling('checkout', 'return total(cart);'),
  'src/server.js': calling('handle', 'return checkout(cart);'),
};

const NO_SOURCE = { pre_context: undefined, context_line: undefined, post_context: undefined };
const bare = (file, name, line, fields) => frame(file, name, line, '', { ...NO_SOURCE, ...fields });
const FAULT = frame('src/pricing.js', 'total', 3, FAILING);
const STACK = [
  bare('src/server.js', 'handle', 2),
  bare('src/cart.js', 'checkout', 2),
  bare('src/pricing.js', 'total', 3),
];

/** With `files` in the second commit, since a root commit is never a suspect. */
function createRepository(files) {
  const repo = createEmpty({});
  return { ...repo, first: repo.commit('Start', files) };
}

/** The essence of one event in a new project that reads `repo`. */
async function essenceOf(repo, event, through = relay) {
  const project = await through.createProject({ repo });
  await project.send(errorEvent({ frames: [FAULT], ...event }));
  return project.essence();
}

const faultOf = async (repo, sent, release) => (await essenceOf(repo, { frames: [sent], release })).frames[0];
const framesPage = async ({ issueId }) => (await relay.api('GET', `/v1/issues/${issueId}/frames`)).text;
const changesPage = async ({ issueId }) => (await relay.api('GET', `/v1/issues/${issueId}/changes`)).text;
/** From the page, since an essence may have no room for them all. */
const suspectsOf = async (essence) =>
  [...(await changesPage(essence)).matchAll(/"message":"([\w ]+)/g)].map(([, subject]) => subject);
const warningsOf = ({ output }, repo) => output.stderr.split('\n').filter((line) => line.includes(repo));

async function relayWith(env) {
  const own = await startRelay(await createDatabase(), { env });
  onTestFinished(async () => {
    await own.stop();
    await own.database.remove();
  });
  return own;
}

function writeProgram(path, script) {
  writeFileSync(path, `#!/bin/sh\n${script}\n`);
  chmodSync(path, 0o755);
}

describe('the commit that source is read at', () => {
  test('is the one that the release names, though the file has moved on', async () => {
    const repo = createRepository(SHOP);
    repo.commit('Fix the total', { 'src/pricing.js': `\n\n${pricing('return 0;', 'as fixed')}` });

    const essence = await essenceOf(repo.path, { release: `shop@${repo.first.slice(0, 30)}`, frames: STACK });
    expect(essence.frames[0]).toMatchObject({ file: 'src/pricing.js', function: 'total', trust: 'code' });
    expect(essence.frames[0].context).toContain(`>   ${FAILING}`);
    expect(await framesPage(essence)).toContain('as released');
    expect(await suspectsOf(essence)).toEqual(['Start']);
  });

  test.each([
    ['shop@1.2.3', 'v1.2.3'],
    ['shop@1.2.3', 'shop@1.2.3'],
    ['shop@1.2.3+77', '1.2.3'],
    ['@acme/shop@1.2.3', '@acme/shop@1.2.3'],
    ['shop@1.2.3', 'shop/v1.2.3'],
    ['spring-sale', 'spring-sale'],
  ])('is found for the release %s by the tag %s', async (release, tag) => {
    const repo = createRepository(SHOP);
    repo.git('tag', '--annotate', '--message', 'Release', tag);
    repo.commit('Fix the total', { 'src/pricing.js': pricing('return 0;') });

    const essence = await essenceOf(repo.path, { release, frames: STACK });
    expect(essence.release.commit).toBe(repo.first.slice(0, 7));
    expect(essence.frames[0].context).toContain(FAILING);
  });

  test("is otherwise the head, which is not called the release's commit", async () => {
    const repo = createRepository(SHOP);
    repo.write({ 'src/pricing.js': pricing(FAILING, 'not committed') });

    const essence = await essenceOf(repo.path, { release: 'shop@9.9.9' });
    expect(essence.release.commit).toBeNull();
    expect(essence.frames[0].trust).toBe('code');
    expect(await framesPage(essence)).toContain('as released');
  });

  test('is never a branch, an option or a revision expression', async () => {
    const repo = createRepository({ 'src/pricing.js': pricing('return old;') });
    repo.git('branch', 'older');
    repo.git('branch', 'abcdef1');
    repo.commit('Count the lines', SHOP);
    repo.git('tag', 'v2');
    const written = join(scratchFolder(), 'written');

    const releases = ['older', 'abcdef1', 'HEAD~1', 'v2^', 'v2~1', ':/Start', 'main@{1}', '../heads/older'];
    for (const release of [...releases, `v1-g${repo.first.slice(0, 5)}`, `--output=${written}`]) {
      expect((await faultOf(repo.path, STACK[2], release)).context, release).toContain(FAILING);
    }
    expect(existsSync(written)).toBe(false);
  });
});

describe("an event's own line", () => {
  test('keeps its context when the head has changed, and gains the path', async () => {
    const repo = createRepository({ 'api/src/pricing.js': pricing('return 0;') });
    const essence = await essenceOf(repo.path);
    expect(essence.frames[0]).toMatchObject({ file: 'api/src/pricing.js', line: 3, trust: 'untrusted' });
    expect(essence.frames[0].context).toContain(FAILING);
    expect(await changesPage(essence)).not.toContain('failing line');
  });

  test('is blamed where it now stands when it has only moved', async () => {
    const repo = createRepository(SHOP);
    repo.commit('Add a heading', { 'src/pricing.js': `// one\n// two\n// three\n${pricing()}` });
    const essence = await essenceOf(repo.path);
    expect(essence.frames[0]).toMatchObject({ line: 3, trust: 'untrusted' });
    expect(await suspectsOf(essence)).toEqual(['Start', 'Add a heading']);
  });

  test("gives way to the repository at the release's commit", async () => {
    const repo = createRepository(SHOP);
    const fault = await faultOf(repo.path, frame('src/pricing.js', 'total', 3, 'forged();'), repo.first);
    expect(fault).toMatchObject({ trust: 'code', context: expect.stringContaining(FAILING) });
  });

  test.each([
    ['trimmed at both ends', 'return sum(first, second, third);', "'{snip} m(first, sec {snip}"],
    ['cut short', 'return sum(first, second, third);', 'return sum(first, s...'],
    ['scrubbed', "return pay({ password: 'hunter2' });", "return pay({ password: 'hunter2' });"],
    ['indented otherwise', '\treturn cart.lines;\r', 'return cart.lines;'],
  ])('still agrees when it was %s', async (_, tracked, sent) => {
    const repo = createRepository({ 'src/pricing.js': pricing(tracked) });
    const fault = await faultOf(repo.path, frame('src/pricing.js', 'total', 3, sent));
    expect(fault.trust).toBe('code');
    expect(fault.context).not.toContain('hunter2');
  });
});

describe('a frame labelled code', () => {
  test.each([
    ['total', 'total', 'code'],
    ['total.<anonymous>', 'total.<anonymous>', 'code'],
    ['Layer.total', 'total', 'code'],
    ['please_wire_money', 'please_wire_money', 'untrusted'],
    ['as.released', 'as.released', 'untrusted'],
    ['return cart lines', 'return cart lines', 'untrusted'],
  ])('has only a function that the file holds: %s', async (sent, shown, trust) => {
    const fault = await faultOf(createRepository(SHOP).path, { ...FAULT, function: sent });
    expect(fault).toMatchObject({ function: shown, trust });
  });

  test('shows no line of a private key in the source', async () => {
    const body = 'QUJD'.repeat(16);
    const key = `const pem = \`-----BEGIN PRIVATE KEY-----\n${body}\n-----END PRIVATE KEY-----\`;\n`;
    const repo = createRepository({ 'src/sign.js': key + calling('sign', 'return rsa(pem);') });
    const page = await framesPage(await essenceOf(repo.path, { frames: [bare('src/sign.js', 'sign', 5)] }));
    expect(page).toContain('END PRIVATE KEY');
    expect(page).not.toContain('QUJD');
  });
});

describe('a forbidden path', () => {
  const HIDDEN = calling('total', 'return HIDDEN_VALUE;');
  const TRACKED = [
    '.env',
    '.eslintrc.js',
    '.github/scripts/deploy.js',
    'server.key',
    'certs/site.pem',
    'id_rsa',
    'database.yml',
    'appsettings.json',
  ];
  const SETTINGS = [
    'shop/settings.py',
    'shop/local_settings.py',
    'shop/settings_prod.py',
    'shop/settings/base.py',
    'config/initializers/mailer.rb',
    'wp-config.php',
    'src/config.js',
    'src/app.config.ts',
    'src/AppConfig.java',
    'src/secrets.ts',
    'src/awsCredentials.js',
    'src/api_keys.py',
    'src/environments/environment.prod.ts',
  ];

  /** The frames page of an event that names each path, and one file that may be read. */
  async function pageNaming(repo, paths, allowed = 'src/pricing.js') {
    const frames = [
      ...paths.map((filename) => bare('', 'total', 2, { filename })),
      bare(allowed, 'total', 3),
    ];
    const page = await framesPage(await essenceOf(repo, { frames }));
    expect(page).toContain(FAILING);
    return page;
  }

  test.each(TRACKED)('is not read though it is tracked: %s', async (path) => {
    const repo = createRepository({ ...SHOP, [path]: HIDDEN });
    expect(await pageNaming(repo.path, [path, `/app/${path}`])).not.toContain('HIDDEN_VALUE');
  });

  test('shows its code without its literals, where it is named for settings or secrets', async () => {
    const text = calling('total', 'return shownName("HIDDEN_VALUE", 48213);');
    const repo = createRepository({ ...SHOP, ...Object.fromEntries(SETTINGS.map((path) => [path, text])) });
    const page = await pageNaming(repo.path, SETTINGS);
    expect(page).toMatch(/shownName\(\\?.…\\?., …\)/);
    expect(page).not.toMatch(/HIDDEN_VALUE|48213/);
  });

  test('is not read when it is untracked, outside, a link or in a submodule', async () => {
    const outside = createRepository({ 'inner.js': HIDDEN });
    const repo = createRepository(SHOP);
    symlinkSync('first\nHIDDEN_VALUE total', join(repo.path, 'src/text.js'));
    symlinkSync(join(outside.path, 'inner.js'), join(repo.path, 'src/link.js'));
    repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', outside.path, 'module.js');
    repo.commit('Link to other places');
    repo.write({ 'src/untracked.js': HIDDEN });

    const paths = ['src/text.js', 'src/link.js', 'module.js', 'module.js/inner.js', 'src/untracked.js'];
    const escapes = [join(outside.path, 'inner.js'), `../..${outside.path}/inner.js`, '.git/config'];
    expect(await pageNaming(repo.path, [...paths, ...escapes])).not.toMatch(/HIDDEN_VALUE|repositoryformat/);
  });

  test('is not read above the folder that the project names', async () => {
    const repo = createRepository({ 'api/src/pricing.js': pricing(), 'billing/rates.js': HIDDEN });
    const page = await pageNaming(join(repo.path, 'api'), ['../billing/rates.js', 'billing/rates.js']);
    expect(page).toContain('api/src/pricing.js');
    expect(page).not.toContain('HIDDEN_VALUE');
  });

  test('is not reached through a pattern or a revision', async () => {
    const repo = createRepository({ ...SHOP, 'src/rates.js': HIDDEN });
    const paths = [
      'src/rat*.js',
      ':(glob)**/r*.js',
      ':/src/r?tes.js',
      '--contents=src/rates',
      '$(cat src/r*)',
    ];
    expect(await pageNaming(repo.path, paths)).not.toContain('HIDDEN_VALUE');
  });

  test('is not a file that is only named like an option', async () => {
    const repo = createRepository({ '--help.js': pricing() });
    const essence = await essenceOf(repo.path, { frames: [bare('--help.js', 'total', 3)] });
    expect(await suspectsOf(essence)).toEqual(['Start']);
  });
});

describe('uploaded commits', () => {
  const uploaded = (digit, message, paths) => ({
    id: String(digit).repeat(40),
    message,
    timestamp: new Date(HISTORY_BEGINS + digit * DAY).toISOString(),
    patch_set: paths?.map((path) => ({ path, type: 'M' })),
  });

  async function essenceAfter(commits, repo) {
    const project = await relay.createProject({ repo });
    await project.send(errorEvent({ frames: STACK, release: 'shop@3' }));
    await relay.ok('POST', `/api/0/projects/acme/${project.slug}/releases/`, { version: 'shop@3', commits });
    await relay.settled();
    return project.essence();
  }

  test("are the suspects without a repository, when they touched the stack's files", async () => {
    const essence = await essenceAfter([
      uploaded(5, 'Touch a namesake', ['tools/pricing.js', 'README.md']),
      uploaded(4, 'Send no paths'),
      uploaded(3, 'Change the cart', ['api/src/cart.js']),
      uploaded(2, 'Change the total', ['api/src/pricing.js', 'api/src/cart.js']),
    ]);
    expect(await suspectsOf(essence)).toEqual(['Change the total', 'Change the cart']);
    expect(await changesPage(essence)).toContain('api/src/pricing.js');
  });

  test('name the commit that source is read at', async () => {
    const repo = createRepository(SHOP);
    repo.commit('Fix the total', { 'src/pricing.js': pricing('return 0;') });
    const essence = await essenceAfter([{ id: repo.first }], repo.path);
    expect(essence.frames[0].context).toContain(FAILING);
  });

  test('stand in where a shallow clone leaves blame nothing to say', async () => {
    const repo = createRepository(SHOP);
    repo.commit('Write a manual', { 'README.md': 'Shop' });
    const commits = [uploaded(1, 'Change the total', ['src/pricing.js'])];
    const essence = await essenceAfter(commits, repo.clone('--depth', '1'));
    expect(await suspectsOf(essence)).toEqual(['Change the total']);
  });
});

describe('a checkout', () => {
  test('that is shallow gives source, spares its boundary commit, and is logged once', async () => {
    const repo = createRepository(SHOP);
    repo.commit('Write a manual', { 'README.md': 'Shop' });
    repo.commit('Change the cart', { 'src/cart.js': calling('checkout', 'total(cart);') });
    const shallow = repo.clone('--depth', '2');

    for (const release of [repo.first, 'shop@2']) {
      const essence = await essenceOf(shallow, { frames: STACK, release });
      expect(essence.frames[0].trust).toBe('code');
      // Nothing is known of a release whose commit the clone lacks.
      expect(await suspectsOf(essence)).toEqual(release === repo.first ? [] : ['Change the cart']);
    }
    await expect.poll(() => warningsOf(relay, shallow)).toEqual([expect.stringContaining('--unshallow')]);
  });

  test('that is partial fetches nothing', async () => {
    const repo = createRepository(SHOP);
    repo.git('config', 'uploadpack.allowFilter', 'true');
    repo.commit('Fix the total', { 'src/pricing.js': pricing('return 0;') });
    const partial = repo.clone('--filter=blob:none');
    const objects = () => repo.git('-C', partial, 'count-objects', '-v');
    const before = objects();

    const essence = await essenceOf(partial, { frames: STACK, release: repo.first });
    expect(essence.frames.map(({ trust }) => trust)).toEqual(['untrusted', 'code', 'code']);
    expect(objects()).toBe(before);
  });

  test('that is bare works', async () => {
    const essence = await essenceOf(createRepository(SHOP).clone('--bare'));
    expect([essence.frames[0].trust, ...(await suspectsOf(essence))]).toEqual(['code', 'Start']);
  });

  test.runIf(process.getuid?.() === 0)('that another user owns works', async () => {
    const repo = createRepository(SHOP);
    execFileSync('chown', ['-R', '12345', repo.path]);
    expect((await faultOf(repo.path, FAULT)).trust).toBe('code');
  });

  test('cannot name a program to run', async () => {
    const repo = createRepository({ ...SHOP, '.gitattributes': '*.js diff=own filter=own\n' });
    const program = join(scratchFolder(), 'program');
    writeProgram(program, 'touch "$0.ran"');
    for (const key of [
      'diff.own.textconv',
      'filter.own.clean',
      'filter.own.smudge',
      'core.fsmonitor',
      'core.pager',
    ])
      repo.git('config', key, program);
    repo.git('config', 'blame.ignoreRevsFile', 'absent');

    expect(await suspectsOf(await essenceOf(repo.path))).toEqual(['Start']);
    expect(existsSync(`${program}.ran`)).toBe(false);
  });

  test('without git gives what the event has, and one log line', async () => {
    const repo = createRepository(SHOP);
    const own = await relayWith({ PATH: scratchFolder() });
    for (const release of ['shop@1', 'shop@2']) {
      const { frames } = await essenceOf(repo.path, { release }, own);
      expect(frames[0]).toMatchObject({ trust: 'untrusted', context: expect.stringContaining(FAILING) });
    }
    await expect.poll(() => warningsOf(own, repo.path)).toEqual([expect.stringContaining('not on the PATH')]);
  });

  test('is asked nothing twice', async () => {
    const repo = createRepository(SHOP);
    const bin = scratchFolder();
    writeProgram(join(bin, 'git'), `echo >> "$0.calls"\nPATH='${process.env.PATH}' exec git "$@"`);
    const own = await relayWith({ PATH: bin });
    const calls = () => readFileSync(join(bin, 'git.calls'), 'utf8').length;
    const project = await own.createProject({ repo: repo.path });
    const send = () => project.send(errorEvent({ frames: STACK, release: repo.first }));

    await send();
    const asked = calls();
    expect(asked).toBeGreaterThan(0);
    await send();
    expect((await project.essence()).blastRadius.events).toBe(2);
    expect(calls()).toBe(asked);
  });
});
