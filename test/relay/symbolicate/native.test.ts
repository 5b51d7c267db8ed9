import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { createDatabase } from '../../support/database.ts';
import {
  DEBUG_FILES,
  placesOf,
  readCase,
  runIn,
  stackOf,
  stacksOf,
  uploadDebugFile,
  uploadWithCli,
} from '../../support/debug-files.ts';
import { errorEvent, newId } from '../../support/events.ts';
import { clang, gcc, llvm } from '../../support/optional.ts';
import { startRelay, useRelay } from '../../support/relay.ts';
import { folderOf, sentryCli, sha1 } from '../../support/uploads.ts';

const SHOP = join(DEBUG_FILES, 'native-shop');
const [{ event: CRASH }, { event: ABORT }] = readCase(SHOP).events;
const { debug_id: ID } = CRASH.debug_meta.images[0];
const [DEBUG, STRIPPED] = ['shop.debug', 'shop'].map((name) => readFileSync(join(SHOP, name)));

const PROGRAM = `struct line { volatile int cents; };
volatile int calls;
static inline __attribute__((always_inline)) int price(struct line *line) {
  return line->cents;
}
__attribute__((noinline)) int total(struct line *line) {
  calls = 1;
  int cents = price(line);
  return cents + 1;
}
struct line *volatile first;
void report_crashes(void);
int main(void) {
  report_crashes();
  int cents = total(first);
  return cents * 2;
}
`;
const PLACES = ['price cart.c:4', 'total cart.c:8', 'main cart.c:15'];

const relay = useRelay();
const hex = (address) => `0x${address.toString(16)}`;

/** `addresses` are innermost first. */
function crashAt(addresses, image) {
  const frames = addresses.map((address) => ({ instruction_addr: hex(address) })).reverse();
  return errorEvent({ platform: 'native', type: 'SIGSEGV', frames, debug_meta: { images: [image] } });
}

async function debugIdOf(project, cwd, file) {
  const { stdout } = await sentryCli(relay, project, ['debug-files', 'check', '--json', file], { cwd });
  return JSON.parse(stdout).variants[0].debug_id;
}

/** Where `total` first reads memory, and where its call in `main` returns to. */
function faultAddresses(cwd, file) {
  const listing = runIn(cwd, 'llvm-objdump', '-d', '--no-show-raw-insn', file);
  const [, read] = /^ *(\w+):\s+(?:ldr\s+w\d+, \[x0\]|movl\s+\(%rcx\))/m.exec(listing);
  const [, after] = [...listing.matchAll(/\s(?:bl|callq)\s.*\n *(\w+):/g)].at(-1);
  return [read, after].map((address) => BigInt(`0x${address}`));
}

describe.skipIf(!llvm)('a native crash', () => {
  it.skipIf(!gcc).each([
    ['-pie', 3],
    ['-no-pie', 2],
  ])(
    'of a C program built with %s agrees with addr2line, and has its source, with sentry-cli %i',
    async (linking, version) => {
      const cwd = folderOf({ 'cart.c': PROGRAM });
      runIn(
        cwd,
        'gcc',
        '-O2',
        '-g',
        '-fPIE',
        linking,
        '-Wl,--build-id',
        '-o',
        'cart',
        'cart.c',
        join(SHOP, 'src/report.c'),
      );
      const report = runIn(cwd, './cart');
      const [, start, size] = /^image (\S+) (\d+)/m.exec(report);
      const addresses = [...report.matchAll(/^frame (\S+)/gm)].map(([, address]) => BigInt(address));
      const [, code_id] = /Build ID: (\w+)/.exec(runIn(cwd, 'readelf', '-n', 'cart'));

      const project = await relay.createProject();
      await project.send(
        crashAt(addresses, {
          type: 'elf',
          code_file: '/opt/cart',
          code_id,
          image_addr: start,
          image_size: Number(size),
        }),
      );
      await uploadWithCli(relay, project, ['debug-files', 'upload', 'cart'], { cwd, version });
      await uploadWithCli(relay, project, ['debug-files', 'upload', '--include-sources', '--wait', 'cart'], {
        cwd,
        version,
      });

      const base = linking === '-pie' ? BigInt(start) : 0n;
      const oracle = runIn(
        cwd,
        'addr2line',
        '-fisp',
        '-e',
        'cart',
        hex(addresses[0] - base),
        hex(addresses[1] - base - 1n),
      );
      const { frames } = await stackOf(relay, project);
      expect(placesOf(frames)).toEqual(
        [...oracle.matchAll(/(\w+) at (\S+)/g)].map(([, name, place]) => `${name} ${place}`),
      );
      expect(placesOf(frames)).toEqual(PLACES);
      expect(frames[0]).toMatchObject({
        inApp: true,
        trust: 'code',
        context: expect.stringMatching(/> +return line->cents;/),
      });
    },
  );

  it.skipIf(!gcc)('is read from debug sections that are compressed with zstd', async () => {
    const cwd = folderOf({ shop: DEBUG });
    runIn(cwd, 'objcopy', '--compress-debug-sections=zstd', 'shop', 'packed');
    expect(runIn(cwd, 'readelf', '-t', 'packed')).toContain('ZSTD');
    const placesWith = async (file) => {
      const project = await relay.createProject();
      await uploadWithCli(relay, project, ['debug-files', 'upload', '--wait', file], { cwd });
      await project.send({ ...CRASH, event_id: newId() });
      return placesOf((await stackOf(relay, project)).frames);
    };
    const plain = await placesWith('shop');
    expect(plain[0]).toMatch(/\.[ch]:\d+$/);
    expect(await placesWith('packed')).toEqual(plain);
  });

  it.skipIf(!clang)(
    "on an iPhone or Mac is read from a dSYM, and shows a Swift function's plain name",
    async () => {
      const swift = 'int total(struct line *line) __asm__("_$s4Shop5totalSiyF");\n';
      const cwd = folderOf({
        'cart.c': `${PROGRAM.replace('\n', ` ${swift}`)}__attribute__((weak)) void report_crashes(void) {}\n`,
      });
      for (const arch of ['x86_64', 'arm64']) {
        runIn(
          cwd,
          'clang-14',
          '-target',
          `${arch}-apple-macos11`,
          '-O2',
          '-g',
          '-c',
          'cart.c',
          '-o',
          `${arch}.o`,
        );
        runIn(
          cwd,
          'ld64.lld-14',
          '-arch',
          arch,
          '-platform_version',
          'macos',
          '11.0',
          '11.0',
          '-o',
          arch,
          `${arch}.o`,
        );
        runIn(cwd, 'dsymutil', arch);
      }
      const dwarf = (arch) => `${arch}.dSYM/Contents/Resources/DWARF/${arch}`;
      runIn(cwd, 'llvm-lipo-14', '-create', dwarf('x86_64'), dwarf('arm64'), '-output', 'universal');

      const [project, whole] = [await relay.createProject(), await relay.createProject()];
      const debug_id = await debugIdOf(project, cwd, 'arm64');
      await uploadWithCli(relay, project, ['debug-files', 'upload', 'arm64.dSYM', 'arm64'], { cwd });
      await uploadDebugFile(relay, whole, readFileSync(join(cwd, 'universal')), 'universal', debug_id);
      const addresses = faultAddresses(cwd, 'arm64').map((address) => address + 0x4a8000n);
      for (const each of [project, whole]) {
        await each.send(
          crashAt(addresses, { type: 'macho', debug_id, image_addr: '0x1004a8000', image_size: 65536 }),
        );
        expect(placesOf((await stackOf(relay, each)).frames)).toEqual(PLACES);
      }
    },
  );

  it.skipIf(!clang)('on Windows needs both the PDB and its program', async () => {
    const cwd = folderOf({
      'cart.c': `${PROGRAM}__attribute__((optnone, noinline)) void report_crashes(void) {}\n`,
    });
    runIn(
      cwd,
      'clang-14',
      '-target',
      'x86_64-pc-windows-msvc',
      '-O2',
      '-g',
      '-gcodeview',
      '-c',
      'cart.c',
      '-o',
      'cart.obj',
    );
    runIn(
      cwd,
      'lld-link-14',
      '/debug',
      '/entry:main',
      '/subsystem:console',
      '/nodefaultlib',
      '/pdbaltpath:C:\\build\\cart.pdb',
      'cart.obj',
    );

    const project = await relay.createProject();
    const image = {
      type: 'pe',
      code_file: 'C:\\Shop\\cart.exe',
      debug_id: await debugIdOf(project, cwd, 'cart.exe'),
      image_addr: '0x7ff600000000',
      image_size: 65536,
    };
    await project.send(
      crashAt(
        faultAddresses(cwd, 'cart.exe').map((address) => address - 0x140000000n + 0x7ff600000000n),
        image,
      ),
    );
    await uploadWithCli(relay, project, ['debug-files', 'upload', 'cart.pdb'], { cwd });
    expect((await stackOf(relay, project)).frames[0]).toMatchObject({
      file: 'cart.exe',
      unresolved: expect.stringContaining('executable-missing'),
    });
    await uploadWithCli(relay, project, ['debug-files', 'upload', 'cart.exe'], { cwd });
    expect(placesOf((await stackOf(relay, project)).frames)).toEqual(PLACES);
  });

  it('shows its image and offset, and gets better with each file that says more', async () => {
    const project = await relay.createProject();
    const innermost = async () => (await stackOf(relay, project)).frames[0];
    await project.send(CRASH);
    expect((await project.essence()).frames[0]).toMatchObject({
      file: 'shop',
      function: '+0x1289',
      symbolicated: false,
    });
    expect((await innermost()).unresolved).toContain(`debug-file-missing ${ID}`);

    await uploadDebugFile(relay, project, STRIPPED, 'shop', ID);
    expect((await innermost()).unresolved).toContain('debug-info-missing');

    const cwd = folderOf();
    runIn(cwd, 'llvm-objcopy', '--strip-debug', join(SHOP, 'shop.debug'), 'symbols');
    await uploadDebugFile(relay, project, readFileSync(join(cwd, 'symbols')), 'shop', ID);
    expect(await innermost()).toMatchObject({
      file: 'shop',
      function: 'shop::Cart::line_total',
      offset: '0x1289',
    });

    await uploadDebugFile(relay, project, DEBUG, 'shop', ID);
    expect(await innermost()).toEqual({
      file: 'src/shop/coupon.h',
      function: 'shop::discounted',
      line: 15,
      column: expect.any(Number),
      inApp: true,
    });
  });

  it('groups by its functions, wherever the program was loaded', async () => {
    const project = await relay.createProject();
    const moved = JSON.parse(JSON.stringify(CRASH).replaceAll('0x55e5', '0x5611'));
    await project.send(CRASH, { ...moved, event_id: newId() }, ABORT);
    await uploadDebugFile(relay, project, DEBUG, 'shop', ID);
    expect((await project.issues('sort=events')).map(({ events }) => events)).toEqual([2, 1]);
    expect(
      (await stacksOf(relay, project))
        .map(({ exceptions }) => exceptions[0].frames.find(({ inApp }) => inApp).function)
        .sort(),
    ).toEqual(['shop::Cart::require_line', 'shop::discounted']);
  });

  it("outside the file's code is not given the nearest symbol", async () => {
    const project = await relay.createProject();
    await uploadDebugFile(relay, project, DEBUG, 'shop', ID);
    await project.send(crashAt([0x55e5ab0f7058n], CRASH.debug_meta.images[0]));
    expect((await stackOf(relay, project)).frames).toMatchObject([
      { function: '+0x4058', unresolved: expect.stringContaining('address-unknown') },
    ]);
  });
});

describe('an upload of debug files', () => {
  it('refuses a broken or oversized one by name, and takes the others', async () => {
    const project = await relay.createProject();
    expect(await uploadDebugFile(relay, project, DEBUG.subarray(0, 9000), 'shop', ID)).toMatchObject({
      state: 'error',
      detail: expect.stringContaining('The ELF file is cut short'),
    });
    expect(await uploadDebugFile(relay, project, 'hello', 'shop', ID)).toMatchObject({
      state: 'error',
      detail: expect.stringContaining('is no ELF, Mach-O, PE or PDB file'),
    });
    await uploadDebugFile(relay, project, DEBUG, 'shop', ID);

    const answers = await relay.ok('POST', `/api/0/projects/any/${project.slug}/files/difs/assemble/`, {
      [sha1('huge')]: { name: 'huge', debug_id: ID, chunks: Array(257).fill(sha1('chunk')) },
      [sha1(DEBUG)]: { name: 'shop', debug_id: ID, chunks: [sha1(DEBUG)] },
    });
    expect(Object.values(answers)).toMatchObject([
      { state: 'error', detail: expect.stringContaining('over 512 MiB') },
      { state: 'ok' },
    ]);
  });
});

describe('llvm-symbolizer', () => {
  /** A relay whose PATH is one folder, with a project that has the shop's debug file and crash. */
  async function relayWith(programs) {
    const PATH = folderOf(programs);
    for (const name of Object.keys(programs)) chmodSync(join(PATH, name), 0o755);
    const database = await createDatabase();
    const own = await startRelay(database, {
      env: { PATH, ESSENCE_TIMINGS: 'symbolize=1s', DEBUGINFOD_URLS: 'http://127.0.0.1:9' },
    });
    onTestFinished(() => own.stop().then(database.remove));
    const project = await own.createProject();
    await uploadDebugFile(own, project, DEBUG, 'shop', ID);
    await project.send(CRASH);
    return { own, project, PATH };
  }

  it('is asked for by the frame where it is not installed', async () => {
    const { own, project } = await relayWith({});
    expect((await stackOf(own, project)).frames[0]).toMatchObject({
      file: 'shop',
      function: '+0x1289',
      unresolved: expect.stringContaining('Install llvm-symbolizer'),
    });
  });

  it('gets no environment but the PATH, a folder of its own, and is not waited for twice when it hangs', async () => {
    const hanging =
      '#!/bin/sh\n[ "$1" = --version ] && exit\n{ export -p; echo files: *; } >> "$0.log"\nexec /bin/sleep 60\n';
    const { own, project, PATH } = await relayWith({ 'llvm-symbolizer': hanging });
    await project.send({ ...CRASH, event_id: newId() });

    expect((await stackOf(own, project)).frames[0].unresolved).toContain('symbolizer-failed');
    expect(readFileSync(join(PATH, 'llvm-symbolizer.log'), 'utf8')).toMatch(
      /^export PATH=\S+\nexport PWD=\S+essence-symbols-\S+\nfiles: object\n$/,
    );
    expect(own.output.stderr).toContain('It ran out of time');
  });
});
