import { join } from 'node:path';
import { build } from 'vite';
import { describe, expect, it } from 'vitest';
import { readSourcePath } from '../../../src/event/source-paths.ts';
import { parseSourceMap } from '../../../src/symbolicate/javascript/source-map.ts';
import { buildApp, crashOf, folderOf } from '../../support/uploads.ts';

const FAIL = 'throw new Error(String(Math.random()));';

const BUNDLERS = {
  esbuild: (source) => buildApp({ 'src/main.ts': source }),
  'esbuild, not minified': (source) => buildApp({ 'src/main.ts': source }, { minify: false }),
  async vite(source) {
    const root = folderOf({ 'src/main.ts': source });
    const lib = { entry: join(root, 'src/main.ts'), formats: ['iife'], name: 'app' };
    const options = {
      root,
      configFile: false,
      logLevel: 'silent',
      build: { lib, write: false, sourcemap: true },
    };
    const [{ output }] = await build(options);
    return { script: output[0].code, map: String(output[0].map) };
  },
};

async function nameAt({ script, map }, uploaded = script) {
  const { lineno, colno } = crashOf(script, 'app.js').frames.at(-1);
  const original = await parseSourceMap(map, uploaded).locate(
    { line: lineno - 1, column: colno - 1 },
    async () => null,
  );
  return original.function;
}

describe.each(Object.keys(BUNDLERS))("the enclosing function's name, after %s", (bundler) => {
  it.each([
    ['a declaration', `function charge(cents: number) {\n  ${FAIL}\n}\ncharge(1);`, 'charge'],
    [
      'a long header',
      `function charge<T>(\n  cents: T,\n): void {\n  if (cents) {\n    ${FAIL}\n  }\n}\ncharge(1);`,
      'charge',
    ],
    ['an arrow', `const charge = (cents: number): void => {\n  ${FAIL}\n};\ncharge(1);`, 'charge'],
    [
      'an arrow with a long header',
      `const charge = ({\n  cents,\n}: any) => {\n  if (cents) ${FAIL}\n};\ncharge({ cents: 1 });`,
      'charge',
    ],
    [
      'a method',
      `class Card {\n  public charge(): void {\n    ${FAIL}\n  }\n}\nnew Card().charge();`,
      'charge',
    ],
    [
      'a private method',
      `class Card {\n  #charge() {\n    ${FAIL}\n  }\n  pay() {\n    this.#charge();\n  }\n}\nnew Card().pay();`,
      '#charge',
    ],
    ['a getter', `class Card {\n  get limit() {\n    ${FAIL}\n  }\n}\nMath.x = new Card().limit;`, 'limit'],
    ['a field', `class Card {\n  charge = () => {\n    ${FAIL}\n  };\n}\nnew Card().charge();`, 'charge'],
    ['a constructor', `class Card {\n  constructor() {\n    ${FAIL}\n  }\n}\nnew Card();`, 'constructor'],
    ['a property', `Math.card = {\n  charge: () => {\n    ${FAIL}\n  },\n};\nMath.card.charge();`, 'charge'],
    [
      'a callback',
      `function chargeAll(all: number[]) {\n  all.forEach(() => {\n    ${FAIL}\n  });\n}\nchargeAll([1]);`,
      'chargeAll',
    ],
    [
      'a nested function',
      `function pay() {\n  function charge() {\n    ${FAIL}\n  }\n  [1].map(() => charge());\n}\npay();`,
      'charge',
    ],
    [
      'a line after a nested function',
      `function pay() {\n  const one = () => {\n    return 1;\n  };\n  Math.x = one;\n  ${FAIL}\n}\npay();`,
      'pay',
    ],
    [
      'a wrapped function',
      `const useCallback = Object;\nfunction Cart() {\n  const charge = useCallback(() => {\n    ${FAIL}\n  }, []);\n  charge();\n}\nCart();`,
      'charge',
    ],
    ['the top of a module', `Math.x = () => 1;\n${FAIL}`, null],
  ])('of %s', async (_, source, name) => {
    expect(await nameAt(await BUNDLERS[bundler](source))).toBe(name);
  });
});

it('names the function that a minifier dissolved into its caller', async () => {
  const map = JSON.stringify({
    version: 3,
    sources: ['a.ts'],
    sourcesContent: ['function pay() {\n  charge();\n}\nfunction charge() {\n  null.x;\n}'],
    names: ['pay'],
    mappings: 'AAAA,SAASA,IAIP',
  });
  expect(await nameAt({ script: 'function a(){null.x}a()', map })).toBe('charge');
});

it('names a function when the script is not JavaScript', async () => {
  const app = BUNDLERS.esbuild(`function charge() {\n  ${FAIL}\n}\ncharge();`);
  expect(await nameAt(app, '\u00c6\u001f bytecode')).toBe('charge');
});

it.each([
  ['../../src/cart.ts', 'src/cart.ts', true],
  ['webpack:///./src/cart.ts?5a1f', 'src/cart.ts', true],
  ['webpack://@shop/web/./src/cart.ts', 'src/cart.ts', true],
  ['webpack://_N_E/../shared/cart.ts', 'shared/cart.ts', true],
  ['webpack-internal:///(rsc)/./app/(shop)/page.tsx', 'app/(shop)/page.tsx', true],
  ['turbopack:///[project]/app/[id]/page.tsx', 'app/[id]/page.tsx', true],
  ['webpack:///./node_modules/babel-loader/index.js!./src/cart.js', 'src/cart.js', true],
  ['file:///home/ci/shop/src/cart.ts', 'src/cart.ts', true],
  ['..\\src\\pages\\vendor\\List.tsx', 'src/pages/vendor/List.tsx', true],
  ['../node_modules/.pnpm/react@19/node_modules/react/index.js', 'node_modules/react/index.js', false],
  ['webpack://shop/webpack/bootstrap', 'webpack/bootstrap', false],
  ['../\0vite/preload-helper.js', 'vite/preload-helper.js', false],
])('the source %j is %s', (source, file, inApp) => {
  expect(readSourcePath(source)).toEqual({ file, inApp });
});
