import { InvalidArgumentError } from 'commander';
import { UsageError } from '../../sys/errors.ts';

/** The text for `.addHelpText('after', …)`. */
export function examples(...commands: string[]): string {
  return `\n${commands.length === 1 ? 'Example' : 'Examples'}:\n${commands.map((line) => `  ${line}`).join('\n')}`;
}

/** An action whose code loads only when it is called, and whose result is the exit code. */
export function lazy<Args extends unknown[]>(
  load: () => Promise<{ default: (...args: Args) => number | Promise<number> }>,
): (...args: Args) => Promise<void> {
  return async (...args) => {
    process.exitCode = await (await load()).default(...args);
  };
}

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function positiveInteger(value: string): number {
  if (/^[1-9]\d{0,14}$/.test(value)) return Number(value);
  throw new InvalidArgumentError('Give a whole number, 1 or more.');
}

export function idsOrAll(ids: string[], { all = false }: { all?: boolean }): string[] | 'all' {
  if (all === ids.length > 0) throw new UsageError('Give either the ids of targets, or --all.');
  return all ? 'all' : ids;
}
