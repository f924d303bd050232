import type { FormatName } from '../../spec/formats.ts';
import type { Format } from './format.ts';

/** Each reader is loaded when a loop names it, so that start-up pays for none. */
export const FORMATS: Record<FormatName, () => Promise<Format>> = {
  eslint: async () => (await import('./eslint.ts')).eslint,
  tsc: async () => (await import('./tsc.ts')).tsc,
  sarif: async () => (await import('./sarif.ts')).sarif,
  gnu: async () => (await import('./gnu.ts')).gnu,
  junit: async () => (await import('./junit.ts')).junit,
  jest: async () => (await import('./jest.ts')).jest,
  go_test: async () => (await import('./go-test.ts')).goTest,
  cargo_test: async () => (await import('./cargo-test.ts')).cargoTest,
  cargo: async () => (await import('./cargo.ts')).cargo,
  pyright: async () => (await import('./pyright.ts')).pyright,
  lychee: async () => (await import('./lychee.ts')).lychee,
  findings: async () => (await import('./findings.ts')).findings,
  metrics: async () => (await import('./metrics.ts')).metrics,
};
