import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { z } from 'zod';

export const repoInput = z
  .string()
  .overwrite((path) => resolve(path))
  .refine(
    (path) => !path.includes('\0') && statSync(path, { throwIfNoEntry: false })?.isDirectory() === true,
    "must be a folder on the relay's machine that holds a git checkout",
  );
