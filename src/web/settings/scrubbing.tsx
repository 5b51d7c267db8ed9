import { z } from 'zod';
import { Check, Field, ticked } from '../parts/forms.tsx';
import { readInput } from '../visit.ts';
import { commaSeparated, type Group } from './group.ts';

const input = z.object({
  fields: commaSeparated,
  exempt: commaSeparated,
  keepEmails: ticked,
  keepIps: ticked,
});

export const scrubbing: Group = {
  title: 'Scrubbing',
  show: ({ scrub }) => (
    <>
      <Field
        name="fields"
        label="More fields to scrub"
        value={scrub?.fields.join(', ')}
        placeholder="iban, date_of_birth"
        hint="Passwords, keys and card numbers are scrubbed already. A change applies to events from then on."
      />
      <Field name="exempt" label="Fields to leave alone" value={scrub?.exempt.join(', ')} />
      <Check name="keepEmails" label="Keep email addresses" checked={scrub?.keepEmails} />
      <Check name="keepIps" label="Keep IP addresses" checked={scrub?.keepIps} />
    </>
  ),
  read: (visit) => ({ scrub: readInput(visit, input) }),
};
