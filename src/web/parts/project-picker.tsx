import { useViewer } from './layout.tsx';

interface PickerProps {
  /** The page that takes `?project=`. */
  path: string;
  projects: { slug: string }[];
  chosen: string | undefined;
  offerAll?: boolean;
}

export function ProjectPicker({ path, projects, chosen, offerAll }: PickerProps) {
  const { to } = useViewer();
  if (projects.length < 2) return null;
  return (
    <nav class="segments" aria-label="Project">
      {offerAll && (
        <a href={to(path)} aria-current={chosen === undefined}>
          All projects
        </a>
      )}
      {projects.map(({ slug }) => (
        <a href={to(path, { project: slug })} aria-current={slug === chosen}>
          {slug}
        </a>
      ))}
    </nav>
  );
}
