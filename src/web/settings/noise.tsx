import { z } from 'zod';
import { NOISE_REASONS, NOISE_RULES } from '../../../essence/model/noise.ts';
import { Check, several } from '../parts/forms.tsx';
import { readInput } from '../visit.ts';
import type { Group } from './group.ts';

export const noise: Group = {
  title: 'Noise',
  show: ({ noiseRulesOff = [] }) => (
    <fieldset>
      <legend>Mark as noise, and rank last, an error that is</legend>
      {NOISE_RULES.map((rule) => (
        <Check
          name="noise"
          value={rule}
          label={NOISE_REASONS[rule]}
          checked={!noiseRulesOff.includes(rule)}
        />
      ))}
    </fieldset>
  ),
  read(visit) {
    const { noise: on } = readInput(visit, z.object({ noise: several }));
    return { noiseRulesOff: NOISE_RULES.filter((rule) => !on.includes(rule)) };
  },
};
