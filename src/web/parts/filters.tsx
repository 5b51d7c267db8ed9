import type { Input } from '../../../api/index.ts';
import { Icon } from './icons.tsx';
import { useViewer } from './layout.tsx';

/** What can be chosen, from the data. */
export type Choices = Record<'project' | 'environment' | 'release', string[]>;

type Options = [value: string, label: string][];

const VIEWS = {
  Open: undefined,
  New: 'NEW',
  Regressed: 'REGRESSED',
  Escalating: 'ESCALATING',
  Resolved: 'RESOLVED',
  Ignored: 'IGNORED',
  All: 'ALL',
};
const PERIODS = {
  '': 'Any time',
  '1h': 'Last hour',
  '24h': 'Last 24 hours',
  '7d': 'Last 7 days',
  '30d': 'Last 30 days',
};
const SORTS = {
  '': 'Latest first',
  priority: 'Fix first',
  firstSeen: 'Newest issue first',
  events: 'Most events',
  users: 'Most users',
  actionability: 'Most to go on',
};

export function Views({ filter }: { filter: Input<'list_issues'> }) {
  const { to } = useViewer();
  return (
    <nav class="segments" aria-label="Status">
      {Object.entries(VIEWS).map(([name, status]) => (
        <a
          href={to('/issues', { ...filter, status, cursor: undefined })}
          aria-current={status === filter.status}
        >
          {name}
        </a>
      ))}
    </nav>
  );
}

export function Filters({ filter, choices }: { filter: Input<'list_issues'>; choices: Choices }) {
  const { to } = useViewer();
  const anyOf = (name: keyof Choices): Options => [
    ['', `All ${name}s`],
    ...choices[name].map((value): Options[number] => [value, value]),
  ];
  const selects: [name: keyof Input<'list_issues'>, options: Options][] = [
    ['project', anyOf('project')],
    ['environment', anyOf('environment')],
    ['release', anyOf('release')],
    ['firstRelease', Object.entries({ '': 'Any first release', latest: 'New in the latest' })],
    ['since', Object.entries(PERIODS)],
    ['sort', Object.entries(SORTS)],
  ];
  return (
    <form class="filters" action={to('/issues')} autocomplete="off">
      {filter.status && <input type="hidden" name="status" value={filter.status} />}
      <Search query={filter.query} placeholder="Search words, a stack trace, key:value or an id" />
      {selects.map(([name, options]) => (
        <Select name={name} options={options} chosen={String(filter[name] ?? '')} />
      ))}
      <button type="submit" class="button">
        Apply
      </button>
    </form>
  );
}

export function Search({ query, placeholder }: { query: string | undefined; placeholder: string }) {
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        name="query"
        value={query?.replaceAll('\n', ' ')}
        placeholder={placeholder}
        aria-label="Search"
      />
      <kbd>/</kbd>
    </label>
  );
}

function Select({ name, options, chosen }: { name: string; options: Options; chosen: string }) {
  // An address may name a value that is not on offer, and the form must not lose it.
  const all = options.some(([value]) => value === chosen) ? options : [...options, [chosen, chosen]];
  if (all.length <= 2 && !chosen && name !== 'firstRelease') return null;
  return (
    <select name={name} aria-label={name === 'firstRelease' ? 'began in' : name}>
      {all.map(([value, label]) => (
        <option value={value} selected={value === chosen}>
          {label}
        </option>
      ))}
    </select>
  );
}
