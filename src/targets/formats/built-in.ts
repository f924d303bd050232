import type { FormatName } from '../../spec/formats.ts';
import type { Format } from './format.ts';

/** Each reader is loaded when a loop names it, so that start-up pays for none. */
export const FORMATS: Record<FormatName, () => Promise<Format>> = {
  eslint: async () => (await import('./eslint.ts')).eslint,
  findings: async () => (await import('./findings.ts')).findings,
};
