import { describe, expect, test } from 'vitest';
import { commitPageOf } from '../../../src/source/git/remote.ts';
import { errorEvent } from '../../support/events.ts';
import { createRepository } from '../../support/git.ts';
import { useRelay } from '../../support/relay.ts';

const relay = useRelay();

const code = (line = 'fail()', heading = '') => `${heading}\nfunction total() {\n  ${line}\n}\n`;
const alike = (paths) => Object.fromEntries(paths.map((path) => [path, code()]));

/** What the essence shows of a frame at the third line of `total`. */
async function shown(files, sent) {
  const project = await relay.createProject({ repo: createRepository(files).path });
  const frames = [{ function: 'total', lineno: 3, in_app: true, ...sent }];
  await project.send(errorEvent({ platform: 'other', frames }));
  return (await project.essence()).frames[0];
}

describe('a deployed path', () => {
  test.each([
    ['src/cart.js', { filename: '/var/task/src/cart.js' }, 'test/cart.js'],
    ['src/cart.js', { filename: '/app/src/cart.js' }, 'examples/src/cart.js'],
    ['src/my cart.mjs', { filename: 'file:///C:/site/src/my%20cart.mjs' }],
    ['src/Cart.vue', { filename: 'http://localhost:5173/src/Cart.vue?t=17' }],
    [
      'app/settings/page.tsx',
      { filename: 'webpack-internal:///(rsc)/./app/settings/page.tsx' },
      'app/page.tsx',
    ],
    ['web/src/cart.ts', { filename: '../../src/cart.ts' }],
    ['packages/b/src/index.ts', { filename: '/repo/packages/b/src/index.ts' }, 'packages/a/src/index.ts'],
    ['src/shop/cart.py', { abs_path: '/opt/x/shop/cart.py', filename: 'shop/cart.py' }, 'src/old/cart.py'],
    ['shop/cart.py', { filename: 'cart.pyc', module: 'shop.cart' }, 'old/cart.py'],
    ['shop/cart/__init__.py', { module: 'shop.cart' }, 'shop/__init__.py'],
    [
      'app/models/cart.rb',
      { abs_path: '/app/app/models/cart.rb', filename: 'models/cart.rb' },
      'lib/cart.rb',
    ],
    ['app/Http/Cart.php', { filename: '/app/Http/Cart.php' }, 'tests/Cart.php'],
    ['src/Shop/Api/Cart.cs', { filename: 'C:\\agent\\SHOP\\api\\Cart.cs' }, 'src/Shop/Db/Cart.cs'],
    ['src/Billing/Cart.cs', { filename: 'C:\\svc\\Cart.cs' }],
    [
      'api/src/main/java/com/shop/Cart.java',
      { filename: 'Cart.java', module: 'com.shop.Cart$1' },
      'org/Cart.java',
    ],
    ['app/src/main/kotlin/com/shop/Cart.kt', { filename: 'SourceFile', module: 'com.shop.CartKt' }],
    ['com/shop/Cart.java', { filename: 'Cart.java', module: 'com.shop.Cart', in_app: false }],
    [
      'internal/cart/total.go',
      { filename: 'total.go', module: 'example.com/shop/internal/cart' },
      'tax/total.go',
    ],
    ['main.go', { abs_path: '/home/ci/shop/main.go', module: 'main' }, 'tools/main.go'],
    [
      'crates/cart/src/lib.rs',
      { abs_path: '/build/crates/cart/src/lib.rs', filename: 'lib.rs' },
      'src/lib.rs',
    ],
    ['lib/cart.dart', { abs_path: 'package:shop/cart.dart', filename: 'cart.dart' }, 'test/cart.dart'],
    ['Shop/Views/Cart.swift', { abs_path: '/Users/ci/Shop/Views/Cart.swift', filename: 'Cart.swift' }],
    ['src/ConfigLoader.java', { filename: 'ConfigLoader.java' }],
  ])('leads to %s', async (file, sent, decoy = 'README.md') => {
    expect(await shown(alike([file, decoy]), sent)).toMatchObject({ file, trust: 'code' });
  });

  test.each([
    ['two files fit alike', ['a/src/cart.js', 'b/src/cart.js'], { filename: '/app/src/cart.js' }],
    ['both have its line', ['a/cart.js', 'b/cart.js'], { filename: 'cart.js', context_line: 'fail()' }],
    ['a namesake lacks its function', ['lib/cart.js'], { filename: '/app/jobs/cart.js', function: 'sweep' }],
    [
      'a namesake lacks its line',
      ['lib/cart.js'],
      { filename: '/app/jobs/cart.js', context_line: 'sweep()' },
    ],
    ['it is a bundle', ['js/app.js'], { filename: 'http://localhost/js/app.js', lineno: 2, colno: 4821 }],
    [
      'a library has the base name',
      ['index.js'],
      { filename: '/app/node_modules/pg/index.js', context_line: 'fail()' },
    ],
    [
      'a library has the folder too',
      ['lib/router.js'],
      { filename: '/app/node_modules/express/lib/router.js' },
    ],
    [
      'a Python package has it',
      ['shop/flask/app.py'],
      { abs_path: '/v/site-packages/flask/app.py', filename: 'flask/app.py' },
    ],
    ['the JVM package differs', ['com/shop/Cart.java'], { filename: 'Cart.java', module: 'org.other.Cart' }],
  ])('leads nowhere when %s', async (_, files, sent) => {
    expect((await shown(alike(files), sent)).trust).toBe('untrusted');
  });

  test("that fits two files is decided by the event's line", async () => {
    const files = { 'src/cart.js': code('other()'), 'b/src/cart.js': code() };
    const frame = await shown(files, { filename: '/app/src/cart.js', context_line: 'fail()' });
    expect(frame).toMatchObject({ file: 'b/src/cart.js', trust: 'code' });
  });

  test('stays with the file that it names in full, though only a copy still has its line', async () => {
    const files = { 'a/src/cart.js': code('fixed()'), 'b/src/cart.js': code() };
    const frame = await shown(files, { filename: '/repo/a/src/cart.js', context_line: 'fail()' });
    expect(frame).toMatchObject({ file: 'a/src/cart.js', trust: 'untrusted' });
  });

  test('finds a Kotlin file by the package that it declares', async () => {
    const files = { 'src/Cart.kt': code('fail()', 'package com.shop') };
    const frame = await shown(files, { filename: 'Cart.kt', module: 'com.shop.CartKt' });
    expect(frame).toMatchObject({ file: 'src/Cart.kt', trust: 'code' });
  });

  test("finds the team's own installed package by its line", async () => {
    const sent = {
      abs_path: '/v/site-packages/shop/cart.py',
      filename: 'shop/cart.py',
      context_line: 'fail()',
    };
    expect(await shown(alike(['src/shop/cart.py']), sent)).toMatchObject({
      file: 'src/shop/cart.py',
      trust: 'code',
    });
  });
});

test.each([
  ['git@github.com:acme/shop.git', 'https://github.com/acme/shop/commit/'],
  ['git@github.com-work:acme/shop.git', 'https://github.com/acme/shop/commit/'],
  ['https://token@github.com/acme/shop/?key=1', 'https://github.com/acme/shop/commit/'],
  [
    'ssh://git@gitlab.example.com:2222/acme/web/shop.git',
    'https://gitlab.example.com/acme/web/shop/-/commit/',
  ],
  ['https://user:secret@bitbucket.org/acme/shop.git', 'https://bitbucket.org/acme/shop/commits/'],
  ['git@ssh.dev.azure.com:v3/acme/web/shop', 'https://dev.azure.com/acme/web/_git/shop/commit/'],
  ['https://user:secret@code.example.com/shop.git', null],
  ['/srv/git/shop.git', null],
  ['', null],
])('the remote "%s" shows its commits at %s', (remote, page) => {
  expect(commitPageOf(remote)).toBe(page);
});
