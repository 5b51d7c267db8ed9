import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Problem } from '../problem.ts';
import { FORMAT_VERSION, type Header, header, type Line, line, signature } from './format.ts';

/** A file that has no header within this many characters is not read further. */
const MOST_HEADER_LENGTH = 64 * 1024;

export interface Export {
  header: Header;
  lines: AsyncIterable<Line>;
}

export async function openExport(file: string): Promise<Export> {
  const texts = textLines(file);
  const first = await texts
    .next()
    .then(({ value = '' }): unknown => JSON.parse(value))
    .catch(({ syscall, code }: NodeJS.ErrnoException) => {
      if (syscall)
        throw new Problem('not_found', `Cannot read ${file} (${code}). Pass the file that export wrote.`);
      if (code === 'Z_BUF_ERROR') throw damaged(file);
    });

  if ((signature.safeParse(first).data?.version ?? 0) > FORMAT_VERSION) throw tooNew(file);
  const { data } = header.safeParse(first);
  if (!data)
    throw new Problem('bad_request', `${file} is not an export. Pass a file that the export command wrote.`);

  async function* lines(): AsyncIterable<Line> {
    try {
      for await (const text of texts) yield line.parse(JSON.parse(text));
    } catch {
      throw damaged(file);
    }
  }
  return { header: data, lines: lines() };
}

export function damaged(file: string): Problem {
  return new Problem(
    'bad_request',
    `${file} is cut short or damaged, so nothing was imported. Copy or export it again.`,
  );
}

export function tooNew(file: string): Problem {
  return new Problem(
    'conflict',
    `${file} was written by a newer release of essence-relay. Upgrade this one to import it.`,
  );
}

/** Not `readline`, which reads a thousand lines ahead however large they are. */
async function* textLines(file: string): AsyncGenerator<string, undefined> {
  // An error of either stream comes out of the loop below.
  const text = pipeline(createReadStream(file), createGunzip({ chunkSize: 64 * 1024 }), () => {}).setEncoding(
    'utf8',
  );
  let rest = '';
  let most = MOST_HEADER_LENGTH;
  for await (const chunk of text as AsyncIterable<string>) {
    const [continued, ...begun] = chunk.split('\n');
    rest += continued;
    if (rest.length > most) return;
    for (const next of begun) {
      yield rest;
      rest = next;
      most = Infinity;
    }
  }
  if (rest) yield rest;
}
