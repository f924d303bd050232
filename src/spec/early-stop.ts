import { isObject } from '../sys/text/json.ts';
import { mapCommands, programPattern, withoutOptions, withoutQuoted } from '../sys/text/shell-script.ts';
import { isTestFormat } from './formats.ts';

/** A program that lists only a part of what there is, unless it is told otherwise. A target past that would look fixed. */
interface EarlyStop {
  starts: RegExp;
  /** Whether it matters for a command with this format. Left out, it always does. */
  matters?(format: unknown): boolean;
  /** The options that lift its limits, each with what shows that the command has decided on that limit. */
  lifts?: [option: string, isDecided: RegExp][];
  /** The options that make it stop. */
  stops?: { flags: string; valued?: string };
}

const EARLY_STOPS: EarlyStop[] = [
  {
    starts: programPattern(String.raw`gh\s+(?:(?:pr|issue|run|repo|release|label|gist)\s+(?:list|ls)|search\s+\w+)`),
    lifts: [['--limit 1000', /\s(?:--limit|-L)/]],
  },
  {
    starts: programPattern('golangci-lint run'),
    lifts: [
      ['--max-issues-per-linter=0', /\s--max-issues-per-linter[= ]0/],
      ['--max-same-issues=0', /\s--max-same-issues[= ]0/],
      ['--uniq-by-line=false', /\s--uniq-by-line=false/],
    ],
    stops: { flags: '--uniq-by-line(?!=false)', valued: '--max-(?:issues-per-linter|same-issues)(?![= ]0)' },
  },
  {
    starts: programPattern(String.raw`pnpm\s+(?:-r|--recursive)`),
    matters: Boolean,
    lifts: [['--no-bail', /\s--no-bail/]],
  },
  { starts: programPattern('cargo test'), matters: isTestFormat, lifts: [['--no-fail-fast', /\s--no-fail-fast/]] },
  { starts: programPattern('go test'), matters: isTestFormat, stops: { flags: '-failfast' } },
  {
    starts: programPattern('pytest'),
    matters: isTestFormat,
    stops: { flags: '-x|--exitfirst', valued: '--maxfail(?![= ]0)' },
  },
  {
    starts: programPattern('(?:vitest|jest|mocha)'),
    matters: isTestFormat,
    stops: { flags: String.raw`-b|--bail(?![= ]0)(?: \d+)?` },
  },
];

/** A discovery's script with the options that make it list everything. If it does already, it is returned as it is. */
export function completed({ run, format }: { run: string; format?: unknown }): string {
  return mapCommands(run, (command) => {
    const {
      starts,
      lifts = [],
      stops,
    } = EARLY_STOPS.find(({ starts, matters }) => (matters?.(format) ?? true) && starts.test(withoutQuoted(command))) ??
    {};
    if (!starts) return command;
    const kept = stops ? withoutOptions(command, stops.flags, stops.valued) : command;
    const missing = lifts.flatMap(([option, isDecided]) => (isDecided.test(withoutQuoted(kept)) ? [] : option));
    return kept.replace(starts, ['$&', ...missing].join(' '));
  });
}

/** The same for `target_discovery_command` as people write it. What is not valid is left for validation. */
export function completedAnswer<Answer>(answer: Answer): Answer {
  if (Array.isArray(answer)) return answer.map(completedAnswer) as Answer;
  if (typeof answer === 'string') return completed({ run: answer }) as Answer;
  if (!isObject(answer) || typeof answer.run !== 'string') return answer;
  return { ...answer, run: completed({ run: answer.run, format: answer.format }) };
}
