// Finds the values that set an issue's visitors apart from the rest of the traffic. It does no I/O.
import type { Contrast } from '../../../essence/model/facts.ts';
import { broader, type Traits } from '../../event/traits.ts';
import { LEAST_VISITORS } from '../tallies/visitors.ts';

/** Traits by visitor. */
export type Sample = Map<number, Traits>;

export interface Samples {
  hit: Sample;
  /** From sessions and root spans. */
  traffic: Sample;
  /** Those of the project's other issues. */
  otherErrors: Sample;
}

const LEAST_SHARE = 0.8;
/** In a large sample even a difference of no use is too large to be chance. */
const LEAST_DIFFERENCE = 0.1;
const MOST_CHANCE = 0.003;
/** Each key is one more try at a fluke, so with many keys this is divided among them. */
const MOST_CHANCE_OF_ANY = 0.02;
/** Other errors are a biased picture of the traffic, and are left out for a key that this many visitors tell of. */
const ENOUGH_TRAFFIC = 50;
const MOST_CONTRASTS = 3;

interface Candidate {
  key: string;
  value: string;
  /** The visitors that have the key, and were not hit. */
  spared: Traits[];
  contrast: Contrast;
}

/** Whether any value is common enough among those who were hit to be worth reading the traffic for. */
export function hasCommonValue(hit: Sample): boolean {
  return commonValues([...hit.values()]).length > 0;
}

/** The strongest first. A further one has to hold among the visitors that share those before it. */
export function findContrasts({ hit, traffic, otherErrors }: Samples): Contrast[] {
  const everyone = new Map(otherErrors);
  for (const [visitor, traits] of traffic) everyone.set(visitor, merged(otherErrors.get(visitor), traits));

  const victims = [...hit.values()];
  const kinds = [...new Set(everyone.values())];
  const candidates = commonValues(victims)
    // What everyone has sets nobody apart.
    .filter(([key, value]) => kinds.some((traits) => traits.has(key) && !has(traits, key, value)))
    .map(([key, value]): Candidate => {
      const { all, spared } = baselineOf(key, everyone, traffic, hit);
      const contrast = {
        key,
        value,
        share: shareOf(victims, key, value),
        baseline: shareOf(all, key, value),
      };
      return { key, value, spared, contrast };
    });

  const threshold = Math.min(MOST_CHANCE, MOST_CHANCE_OF_ANY / varyingKeys(victims, kinds));
  const found: Candidate[] = [];
  while (found.length < MOST_CONTRASTS) {
    const alike = (traits: Traits): boolean => found.every(({ key, value }) => has(traits, key, value));
    const significant = candidates
      .filter(({ key }) => found.every((earlier) => earlier.key !== key))
      .map((candidate) => ({
        ...candidate,
        chance: chanceOf(candidate, victims.filter(alike), candidate.spared.filter(alike)),
      }))
      .filter(({ chance }) => chance <= threshold)
      .sort((a, b) => a.chance - b.chance);
    const [strongest] = significant;
    if (!strongest) break;
    found.push((strongest.key === 'os' && significant.find(({ key }) => key === 'browser')) || strongest);
  }
  return found.map(({ contrast }) => contrast);
}

/** What is known of a visitor from two visits. */
export function merged(earlier: Traits | undefined, later: Traits): Traits {
  return !earlier || earlier === later ? later : new Map([...earlier, ...later]);
}

/** The visitors that have a key, and those of them who were not hit. */
function baselineOf(
  key: string,
  everyone: Sample,
  traffic: Sample,
  hit: Sample,
): Record<'all' | 'spared', Traits[]> {
  const among = (tells: Sample) => {
    const found = { all: [] as Traits[], spared: [] as Traits[] };
    everyone.forEach((traits, visitor) => {
      if (!tells.get(visitor)?.has(key)) return;
      found.all.push(traits);
      if (!hit.has(visitor)) found.spared.push(traits);
    });
    return found;
  };
  const unbiased = among(traffic);
  return unbiased.spared.length >= ENOUGH_TRAFFIC ? unbiased : among(everyone);
}

/** The values that cover enough of the visitors who have their key. A narrow one comes before the broader. */
function commonValues(victims: Traits[]): [key: string, value: string][] {
  const byKey = new Map<string, { visitors: number; counts: Map<string, number> }>();
  for (const [traits, visitors] of countAlike(victims)) {
    for (const [key, value] of traits) {
      const entry = byKey.get(key) ?? { visitors: 0, counts: new Map<string, number>() };
      byKey.set(key, entry);
      entry.visitors += visitors;
      for (const each of new Set([value, broader(key, value)]))
        entry.counts.set(each, (entry.counts.get(each) ?? 0) + visitors);
    }
  }
  return [...byKey].flatMap(([key, { visitors, counts }]) =>
    [...counts]
      .filter(([, count]) => count >= LEAST_VISITORS && count / visitors >= LEAST_SHARE)
      .sort(([a], [b]) => b.length - a.length)
      .map(([value]): [string, string] => [key, value]),
  );
}

function countAlike(visitors: Traits[]): Map<Traits, number> {
  const counts = new Map<Traits, number>();
  for (const traits of visitors) counts.set(traits, (counts.get(traits) ?? 0) + 1);
  return counts;
}

/** How many of the keys have more than one value in the traffic, and so could have stood out by chance. */
function varyingKeys(victims: Traits[], others: Traits[]): number {
  const keys = [...new Set([...new Set(victims)].flatMap((traits) => [...traits.keys()]))];
  return keys.filter((key) => {
    const first = others.find((traits) => traits.has(key))?.get(key);
    return others.some((traits) => traits.has(key) && traits.get(key) !== first);
  }).length;
}

function has(traits: Traits, key: string, value: string): boolean {
  const own = traits.get(key);
  return own === value || (own?.startsWith(value) === true && broader(key, own) === value);
}

function count(visitors: Traits[], key: string, value: string): [withValue: number, withKey: number] {
  // A visitor of whom only `de` is known says nothing about `de-DE`.
  const vague = broader(key, value) === value ? undefined : broader(key, value);
  const withKey = visitors.filter((traits) => traits.has(key) && traits.get(key) !== vague);
  return [withKey.filter((traits) => has(traits, key, value)).length, withKey.length];
}

function shareOf(visitors: Traits[], key: string, value: string): number {
  const [withValue, withKey] = count(visitors, key, value);
  return Math.round((1000 * withValue) / withKey) / 1000;
}

/** Fisher's exact test, one-sided: the chance that as many victims have the value if it has nothing to do with the bug. */
function chanceOf({ key, value }: Candidate, victims: Traits[], spared: Traits[]): number {
  const [[hitWith, hit], [sparedWith, others]] = [count(victims, key, value), count(spared, key, value)];
  if (hitWith < LEAST_VISITORS || others === 0 || hitWith / hit - sparedWith / others < LEAST_DIFFERENCE)
    return 1;

  const [all, allWith] = [hit + others, hitWith + sparedWith];
  let chance = 0;
  for (let drawn = hitWith; drawn <= Math.min(hit, allWith); drawn++)
    chance += Math.exp(
      logChoose(allWith, drawn) + logChoose(all - allWith, hit - drawn) - logChoose(all, hit),
    );
  return chance;
}

function logChoose(of: number, chosen: number): number {
  let sum = 0;
  for (let index = 1; index <= chosen; index++) sum += Math.log((of - chosen + index) / index);
  return sum;
}
