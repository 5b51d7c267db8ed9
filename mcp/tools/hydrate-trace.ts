import { tracePageArguments } from '../../api/arguments.ts';
import { defineHydration } from '../tool.ts';

export const hydrateTrace = defineHydration('trace', 'The span tree of the trace.', tracePageArguments);
