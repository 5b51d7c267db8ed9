import { useViewer } from './layout.tsx';

interface PickerProps {
  /** The page that takes `?project=`. */
  path: string;
  projects: { slug: string }[];
  chosen: string;
}

export function ProjectPicker({ path, projects, chosen }: PickerProps) {
  const { to } = useViewer();
  if (projects.length < 2) return null;
  return (
    <nav class="segments" aria-label="Project">
      {projects.map(({ slug }) => (
        <a href={to(path, { project: slug })} aria-current={slug === chosen}>
          {slug}
        </a>
      ))}
    </nav>
  );
}
