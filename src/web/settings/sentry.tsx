import { z } from 'zod';
import { Check, Field, ticked } from '../parts/forms.tsx';
import { readInput } from '../visit.ts';
import { clearable, type Group } from './group.ts';

const optional = z.string().optional();
const input = z.object({
  upstreamDsn: clearable,
  discardRateLimited: ticked,
  sentryToken: optional,
  sentryUrl: optional,
  sentryOrg: optional,
  sentryProject: optional,
  syncStatus: ticked,
  disconnect: ticked,
});

export const sentry: Group = {
  title: 'Upstream Sentry',
  show: ({ upstreamDsn, discardRateLimited, sentry }) => (
    <>
      <Field
        name="upstreamDsn"
        label="Sentry DSN"
        value={upstreamDsn}
        placeholder="https://PUBLIC_KEY@o1.ingest.sentry.io/42"
        hint="Everything that arrives is forwarded there."
      />
      <Check
        name="discardRateLimited"
        label="Discard what Sentry rate-limits"
        hint="Otherwise it is held, and spends the next quota."
        checked={discardRateLimited}
      />
      <Field
        name="sentryToken"
        label="Sentry auth token"
        secret
        placeholder={sentry ? 'Stored, and kept if this is left empty' : undefined}
        hint="Links each issue to Sentry's, and fetches missing source maps. The next three come from the DSN if left empty."
      />
      <div class="inline">
        <Field name="sentryUrl" label="Sentry's address" value={sentry?.url} />
        <Field name="sentryOrg" label="Organization" value={sentry?.org} />
        <Field name="sentryProject" label="Project in Sentry" value={sentry?.project} />
      </div>
      <Check name="syncStatus" label="Resolve and ignore on both sides" checked={sentry?.syncStatus} />
      {sentry && <Check name="disconnect" label="Forget the token" />}
    </>
  ),
  read(visit) {
    const { upstreamDsn, discardRateLimited, disconnect, syncStatus, ...given } = readInput(visit, input);
    const { sentryToken: token, sentryUrl: url, sentryOrg: org, sentryProject: project } = given;
    const access = { token, url, org, project, syncStatus };
    const wanted = Object.values(access).some(Boolean);
    return { upstreamDsn, discardRateLimited, sentry: disconnect ? null : wanted ? access : undefined };
  },
};
