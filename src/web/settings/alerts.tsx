import { z } from 'zod';
import { ALERT_KINDS, type Alert, NEWS } from '../../../api/projects.ts';
import { Problem } from '../../problem.ts';
import { Check, Choice, Field, several, ticked } from '../parts/forms.tsx';
import { readInput } from '../visit.ts';
import { clearable, commaSeparated, type Group } from './group.ts';

const KINDS = { slack: 'Slack', discord: 'Discord', teams: 'Teams', webhook: 'Webhook' } satisfies Record<
  Alert['kind'],
  string
>;

const LABELLED = "That has a sender's own words, so no agent should be at the other end.";

/** One destination's fields end in its number. */
const destination = z.object({
  kind: z.enum(ALERT_KINDS),
  url: z.string(),
  environments: commaSeparated,
  on: several,
  labelled: ticked.transform((labelled) => labelled || undefined),
});

export const alerts: Group = {
  title: 'Alerts',
  show: ({ alerts = [], webhookUrl, webhookSecret, webhookLabelled }) => (
    <>
      {[...alerts, undefined].map((alert, index) => (
        <Destination alert={alert} index={index} />
      ))}
      <Field
        name="webhookUrl"
        label="Webhook for every issue"
        value={webhookUrl}
        hint={
          <>
            It gets each essence singly, where the others sum up a burst. Webhooks are signed with{' '}
            <code>{webhookSecret}</code>
          </>
        }
      />
      <Check
        name="webhookLabelled"
        label="Send it the labelled view"
        hint={LABELLED}
        checked={webhookLabelled}
      />
    </>
  ),
  read(visit) {
    const form = readInput(visit, z.record(z.string(), z.unknown()));
    const numbers = Object.keys(form).flatMap((name) => /^url(\d+)$/.exec(name)?.[1] ?? []);
    const alerts = numbers.map((number) =>
      destination.parse(
        Object.fromEntries(Object.keys(destination.shape).map((name) => [name, form[name + number]])),
      ),
    );
    // To the API an empty list means all kinds of news, which is not what no tick looks like.
    if (alerts.some(({ on }) => on.length === 0))
      throw new Problem(
        'bad_request',
        'Tick a kind of news for each alert, or empty its address to remove it.',
      );
    return {
      alerts: alerts.map(inOneSpelling),
      webhookUrl: clearable.parse(form.webhookUrl),
      webhookLabelled: ticked.parse(form.webhookLabelled),
    };
  },
};

/** The API has several ways to name the same news, and none of them is an edit. */
export function inOneSpelling<T extends { on?: string[] }>({ on = [], ...alert }: T) {
  return { ...alert, on: NEWS.filter((news) => on.length === 0 || on.some((each) => each.endsWith(news))) };
}

function Destination({ alert, index }: { alert: Alert | undefined; index: number }) {
  const { kind, url, environments = [], on, labelled } = inOneSpelling<Partial<Alert>>(alert ?? {});
  return (
    <fieldset class="destination">
      <legend>{alert ? `Alert ${index + 1}` : 'A new alert'}</legend>
      <div class="inline">
        <Choice name={`kind${index}`} label="Kind" options={KINDS} value={kind} />
        <Field
          name={`url${index}`}
          label="Address"
          value={url}
          placeholder={alert ? 'Empty removes it' : 'https://'}
        />
        <Field
          name={`environments${index}`}
          label="Environments"
          value={environments.join(', ')}
          placeholder="All"
        />
      </div>
      <div class="links">
        {NEWS.map((news) => (
          <Check name={`on${index}`} value={news} label={news} checked={on.includes(news)} />
        ))}
      </div>
      <Check
        name={`labelled${index}`}
        label="If it is a webhook, send the labelled view"
        checked={labelled}
      />
    </fieldset>
  );
}
