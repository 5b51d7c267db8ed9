import { z } from 'zod';
import { Field } from '../parts/forms.tsx';
import { readInput } from '../visit.ts';
import { clearable, type Group } from './group.ts';

export const sentry: Group = {
  title: 'Upstream Sentry',
  show: ({ upstreamDsn }) => (
    <Field
      name="upstreamDsn"
      label="Sentry DSN"
      value={upstreamDsn}
      placeholder="https://PUBLIC_KEY@o1.ingest.sentry.io/42"
      hint="Everything that arrives is forwarded there, unchanged."
    />
  ),
  read: (visit) => readInput(visit, z.object({ upstreamDsn: clearable })),
};
