import { z } from 'zod';
import { Check, Field, ticked } from '../parts/forms.tsx';
import { readInput } from '../visit.ts';
import { clearable, type Group } from './group.ts';

const optional = z.string().optional();
/** The fields of one path mapping end in its number. */
const input = z.object({ repo: clearable, repoToken: optional, forgetRepoToken: ticked }).loose();

export const repository: Group = {
  title: 'Repository',
  show: ({ repo, hasRepoToken, pathMappings = [] }) => (
    <>
      <Field
        name="repo"
        label="Repository"
        value={repo}
        placeholder="https://github.com/acme/shop.git"
        hint="A URL that the relay fetches, or a checkout on its machine. It gives source lines, suspect commits and the words of the strict view."
      />
      <Field
        name="repoToken"
        label="Repository token"
        secret
        placeholder={hasRepoToken ? 'Stored, and kept if this is left empty' : undefined}
        hint="For a private repository over HTTPS. It only needs to read. SSH uses the relay's own key."
      />
      {hasRepoToken && <Check name="forgetRepoToken" label="Remove the repository's token" />}
      <fieldset class="destination">
        <legend>Paths that the relay cannot match to the repository by itself</legend>
        {[...pathMappings, undefined].map((mapping, index) => (
          <div class="inline">
            <Field
              name={`pathFrom${index}`}
              label="A frame's path begins with"
              value={mapping?.from}
              placeholder="/srv/app/build"
            />
            <Field
              name={`pathTo${index}`}
              label="That is the folder"
              value={mapping?.to}
              placeholder="services/api/src"
            />
          </div>
        ))}
      </fieldset>
    </>
  ),
  read(visit) {
    const { repo, repoToken, forgetRepoToken, ...form } = readInput(visit, input);
    const numbers = new Set(
      Object.keys(form).flatMap((name) => /^path(?:From|To)(\d+)$/.exec(name)?.[1] ?? []),
    );
    const pathMappings = [...numbers].map((number) => ({
      from: form[`pathFrom${number}`] ?? '',
      to: form[`pathTo${number}`] ?? '',
    }));
    return { repo, repoToken: repoToken ?? (forgetRepoToken ? null : undefined), pathMappings };
  },
};
