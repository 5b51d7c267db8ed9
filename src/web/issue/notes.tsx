import { NOTE_LENGTH, type Notes } from '../../../essence/render/notes.ts';
import { plural } from '../../../essence/trust/safe.ts';
import { Card } from '../parts/card.tsx';
import { Field, Form } from '../parts/forms.tsx';
import { minute, Text } from '../parts/labels.tsx';
import { useViewer } from '../parts/layout.tsx';

export function NoteCard({ path, notes, withheld }: Notes & { path: string }) {
  const { may } = useViewer();
  return (
    <Card id="notes" title="Notes">
      {notes.length + withheld === 0 && <p class="omitted">Nobody has left a note yet.</p>}
      <ul class="leads activity">
        {notes.map(({ at, by, text }) => (
          <li>
            <time dateTime={at}>{minute(Date.parse(at))}</time>
            <p>
              <b>{by}</b> <Text {...text} />
            </p>
          </li>
        ))}
      </ul>
      {withheld > 0 && <p class="omitted">The strict view withholds {plural(withheld, 'note')}.</p>}
      {may('triage') && (
        <Form action={`${path}/notes`} class="form inline merge">
          <Field
            name="text"
            label="Agents read the newest note, so write it in your own words"
            maxLength={NOTE_LENGTH}
            required
          />
          <button type="submit" class="button">
            Add note
          </button>
        </Form>
      )}
    </Card>
  );
}
