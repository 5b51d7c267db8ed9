// The strict view's screen over some files, without a relay.
import { createAnswerScreen } from '../../essence/strict/policy.ts';
import { tableOf } from '../../essence/strict/table.ts';
import { entriesOf } from '../../src/source/vocabulary/extract.ts';

export const indexOf = (files) =>
  tableOf(Object.entries(files).flatMap(([path, text]) => entriesOf({ path, text })));

const NO_SCENE = { check: 'head', places: [], types: [], templates: [], onLine: [], keys: [], names: [] };

export const screenOver = (files = {}, scene = {}, registered = []) =>
  createAnswerScreen({ strict: { vocabulary: indexOf(files), registered } }).forEvent({
    scene: { ...NO_SCENE, ...scene },
  });

/** Whether the catalogue alone knows a message: some of its words show, and they are no shape. */
export const isCatalogued = (message) =>
  /[b-zB-Z]{2}/.test(
    screenOver()
      .text(message)
      .value.replace(/‹.*?›|string\(\d+\)|\[redacted.*/g, ''),
  );
