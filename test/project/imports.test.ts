import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { ROOT } from '../support/paths.ts';
import { run } from '../support/relay.ts';

it('the import check fails on an import that points the wrong way, and on no other', async () => {
  const root = mkdtempSync(join(tmpdir(), 'essence-imports-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const folder of ['api', 'envelope', 'essence', 'mcp', 'src/store', 'src/issues/x', 'src/issues/y'])
    mkdirSync(join(root, folder), { recursive: true });
  writeFileSync(join(root, 'essence/a.ts'), "import type { A } from '../src/store/a.ts';");
  writeFileSync(join(root, 'src/store/a.ts'), "await import('../issues/a.ts');");
  writeFileSync(join(root, 'src/issues/a.ts'), "import { a } from '../store/a.ts';");
  writeFileSync(join(root, 'src/issues/b.ts'), 'createScreen();');
  writeFileSync(join(root, 'src/issues/x/a.ts'), "import { b } from '../y/b.ts';");
  writeFileSync(join(root, 'src/issues/y/a.ts'), "import type { B } from '../x/b.ts';");

  expect(await run(process.execPath, [join(ROOT, 'scripts/check-imports.mjs'), root])).toMatchObject({
    status: 1,
    stdout: `essence/a.ts may not import src
src/issues/b.ts must take its screen from a view
src/issues/y/a.ts closes a cycle: src/issues/x > src/issues/y > src/issues/x
src/store/a.ts may not import src/issues
`,
  });
});
