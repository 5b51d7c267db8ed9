import { z } from 'zod';
import { labeledSchema } from '../../essence/index.ts';
import { NOTE_LENGTH } from '../../essence/render/notes.ts';
import { issueArguments, storedText } from '../arguments.ts';
import { defineOperation } from '../operation.ts';

export const noteText = storedText
  .overwrite((text) => text.replaceAll('\r\n', '\n').trim())
  .min(1, 'must not be empty')
  .max(NOTE_LENGTH, `must have at most ${NOTE_LENGTH} characters`);

export const addNote = defineOperation({
  name: 'add_note',
  summary: 'Leave a note on an issue',
  scope: 'triage',
  method: 'POST',
  path: '/v1/issues/:id/notes',
  input: issueArguments.extend({ text: noteText }),
  answer: z.object({
    issueId: z.string(),
    shortId: z.string(),
    strict: z.boolean().describe('Whether strict readers get it.'),
  }),
  creates: true,
});

export const listNotes = defineOperation({
  name: 'list_notes',
  summary: "An issue's notes, the newest first",
  scope: 'read',
  method: 'GET',
  path: '/v1/issues/:id/notes',
  input: issueArguments,
  answer: z.object({
    notes: z.array(z.object({ at: z.iso.datetime(), by: z.string().nullable(), text: labeledSchema })),
    withheld: z
      .int()
      .describe("How many a strict reader does not get, since they may repeat a sender's words."),
  }),
  reveals: true,
});
