import { anyText, data, level, name, object, time, values } from '../loose.ts';
import type { Pass } from '../model.ts';

/** Ten times what SDKs keep by default. */
const MAX_BREADCRUMBS = 1000;

export const breadcrumbs: Pass = (raw, event) => {
  // JavaScript's SDK sends them scope by scope. One without a time stays behind the one before it.
  let previous = 0;
  const all = values(raw.breadcrumbs)
    .map((crumb) => {
      const at = time(crumb.timestamp);
      previous = at ?? previous;
      return { crumb, at, order: previous };
    })
    .sort((a, b) => a.order - b.order);
  if (all.length > MAX_BREADCRUMBS)
    event.notes.push(`breadcrumbs: only the newest ${MAX_BREADCRUMBS} are kept`);

  // They move with the event's time, so that their distance from it stays true.
  const shift = event.at - (time(raw.timestamp) ?? event.at);
  event.breadcrumbs = all.slice(-MAX_BREADCRUMBS).map(({ crumb, at }) => ({
    at: at === null ? null : at + shift,
    type: name(crumb.type),
    category: name(crumb.category),
    level: level(crumb.level) ?? 'info',
    message: anyText(crumb.message),
    data: object(crumb.data) && data(crumb.data),
  }));
};
