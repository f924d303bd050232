import { didYouMean } from '../sys/text/phrases.ts';
import { FORMAT_NAMES, keyFieldsOf } from './formats.ts';
import type { Problem } from './problems.ts';
import type { DiscoveryCommand } from './schema.ts';

function* commandErrors(commands: DiscoveryCommand[]): Generator<Problem> {
  const someHaveFormat = commands.some(({ format }) => format);
  for (const [index, { format, report, select }] of commands.entries()) {
    const field = `target_discovery_command${commands.length > 1 ? `[${index}]` : ''}`;
    if (format === 'metrics' && select) {
      if (select !== 'cpu')
        yield { field: `${field}.select`, message: "can only be cpu here, for hyperfine's CPU time.\nDrop select." };
    } else if (format && select) {
      yield {
        field: `${field}.select`,
        message: `cannot stand beside a format, which knows where the findings are.\nDrop select.`,
      };
    }
    if (!format && report) {
      yield {
        field: `${field}.report`,
        message: `needs a format to read it with.\nAdd one of ${FORMAT_NAMES.join(', ')}.`,
      };
    } else if (!format && someHaveFormat) {
      yield {
        field,
        message:
          'has no format, but another command has one, and findings cannot be merged with plain records.\nGive it one, such as "findings", or move it to a loop of its own.',
      };
    }
  }
}

function keyProblem(commands: DiscoveryCommand[], key: string[]): string | undefined {
  const advice = 'Use "file", or "rule", ["file", "rule"] or, for failing tests, "test".';
  for (const { format } of commands) {
    if (!format) continue;
    if (format === 'metrics' && key.some((name) => name !== 'name')) return 'must be "name", by which numbers go.';
    if (key.join() === 'line') return `"line" takes each line as a target, but a format reads findings.\n${advice}`;
    const fields = keyFieldsOf(format);
    const unknown = key.find((name) => !fields.includes(name));
    if (unknown)
      return `findings in the format ${format} have no "${unknown}".${didYouMean(unknown, fields)}\n${advice}`;
  }
  return undefined;
}

/** What cannot work together with a discovery command's `format`. */
export function* formatErrors(commands: DiscoveryCommand[] = [], key: string[] = []): Generator<Problem> {
  yield* commandErrors(commands);
  const message = keyProblem(commands, key);
  if (message) yield { field: 'target_identity_key', message };
}
