import { spanTree } from '../model/span-tree.ts';
import { cut, identifier, join, oneLine, own, plural, quote } from '../trust/safe.ts';
import { labelled } from './forms.ts';
import type { Hydration } from './page.ts';

export const trace: Hydration = {
  missing({ event, spans }) {
    if (!event.trace) return own`no trace id`;
    return spans.length === 0 ? own`no spans received` : null;
  },

  reason: ({ spans }) => plural(spans.length, 'span'),

  sections({ event, spans }) {
    const origin = spans.reduce((earliest, { start }) => Math.min(earliest, start), Infinity);
    return [
      {
        name: own`spans, path to the error first`,
        trust: 'untrusted',
        items: spanTree(spans, event.trace?.spanId).map(
          ({ span, depth, repeat, ms, failing }) =>
            (screen) => {
              const detailed = (failing || span.failure !== null) && Object.keys(span.attributes).length > 0;
              const fields = {
                depth,
                op: span.op === null ? undefined : cut(screen.field('op', span.op).value, 60),
                name: cut(oneLine(screen.text(span.name).value), 400),
                startMs: Math.round(span.start - origin),
                ms: Math.round(ms),
                repeat: repeat > 1 ? repeat : undefined,
                status:
                  span.failure === null ? undefined : cut(screen.field('status', span.failure).value, 60),
                failing: failing || undefined,
                attributes: detailed ? screen.data(span.attributes, 400) : undefined,
                project: span.project === undefined ? undefined : identifier(span.project),
              };
              const line = [
                own`depth ${depth}, at ${fields.startMs}ms for ${fields.ms}ms`,
                repeat > 1 && own`${repeat}x`,
                failing && own`failing`,
                fields.project && own`(${fields.project})`,
                labelled('untrusted', join([fields.op, fields.name], ' ')),
                fields.status && own`status untrusted ${quote(fields.status)}`,
                labelled('untrusted', fields.attributes),
              ];
              return { fields, lines: join(line, ' ') };
            },
        ),
      },
    ];
  },
};
