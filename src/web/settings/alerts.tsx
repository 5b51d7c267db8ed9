import { z } from 'zod';
import { Field } from '../parts/forms.tsx';
import { readInput } from '../visit.ts';
import { clearable, type Group } from './group.ts';

export const alerts: Group = {
  title: 'Alerts',
  show: ({ webhookUrl, webhookSecret }) => (
    <Field
      name="webhookUrl"
      label="Webhook for every issue"
      value={webhookUrl}
      hint={
        <>
          It gets the essence when an issue is new, is back or escalates, signed with{' '}
          <code>{webhookSecret}</code>
        </>
      }
    />
  ),
  read: (visit) => readInput(visit, z.object({ webhookUrl: clearable })),
};
