import { z } from 'zod';
import { Field } from '../parts/forms.tsx';
import { readInput } from '../visit.ts';
import { clearable, type Group } from './group.ts';

export const repository: Group = {
  title: 'Repository',
  show: ({ repo }) => (
    <Field
      name="repo"
      label="Repository folder"
      value={repo}
      placeholder="/srv/shop"
      hint="A git checkout on the relay's machine. It gives source lines, suspect commits and the words of the strict view."
    />
  ),
  read(visit, project) {
    const { repo } = readInput(visit, z.object({ repo: clearable }));
    // An admin of one project may not set a folder, but must be able to save the other settings.
    return repo === project.repo ? {} : { repo };
  },
};
