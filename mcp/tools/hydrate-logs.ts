import { tracePageArguments } from '../../api/arguments.ts';
import { defineHydration } from '../tool.ts';

export const hydrateLogs = defineHydration('logs', 'Log lines around the error.', tracePageArguments);
