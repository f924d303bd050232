/** The reports that name each test. */
export const TEST_FORMAT_NAMES = ['junit', 'jest', 'go_test', 'cargo_test'] as const;
export type TestFormatName = (typeof TEST_FORMAT_NAMES)[number];

/** The reports that a discovery command's output can be read as. Each has a reader in `measure/formats`. */
export const FORMAT_NAMES = [
  'eslint',
  'tsc',
  'sarif',
  'gnu',
  'cargo',
  'pyright',
  'lychee',
  'findings',
  'metrics',
  ...TEST_FORMAT_NAMES,
] as const;
export type FormatName = (typeof FORMAT_NAMES)[number];

export const isTestFormat = (format: unknown): format is TestFormatName =>
  TEST_FORMAT_NAMES.some((name) => name === format);

const EXIT_CODES: Record<FormatName, number[]> = {
  eslint: [0, 1],
  tsc: [0, 1, 2],
  sarif: [0, 1],
  gnu: [0, 1],
  // Mocha exits with its number of failures.
  junit: Array.from({ length: 256 }, (_, code) => code),
  jest: [0, 1],
  go_test: [0, 1],
  cargo_test: [0, 101],
  cargo: [0, 101],
  pyright: [0, 1],
  lychee: [0, 2],
  findings: [0, 1],
  metrics: [0],
};

/** The exit codes that mean that a command ran properly, unless the spec names others. */
export function defaultExitCodes(format: FormatName | undefined): number[] {
  return format ? [...EXIT_CODES[format]] : [0];
}

export function hasDefaultExitCodes(command: { format?: FormatName; ok_exit_codes: number[] }): boolean {
  return command.ok_exit_codes.join() === defaultExitCodes(command.format).join();
}

/** Whether a loop's targets are made of findings, or are numbers. */
export function hasFormat(spec: { target_discovery_command: { format?: FormatName }[] }): boolean {
  return spec.target_discovery_command.some(({ format }) => format !== undefined);
}

/** The fields of a format's findings that a target's id can be made from. */
export function keyFieldsOf(format: FormatName): string[] {
  if (format === 'metrics') return ['name'];
  const hasTests = isTestFormat(format) || format === 'findings';
  return ['file', 'rule', ...(hasTests ? ['test'] : []), 'message', 'line'];
}

/** Whether discovery only reads files. Tests, or any other command, may need a port or a database to themselves. */
export function onlyReads(spec: { target_discovery_command: { format?: FormatName }[] }): boolean {
  return spec.target_discovery_command.every(
    ({ format }) => format && !['findings', 'metrics', ...TEST_FORMAT_NAMES].includes(format),
  );
}
