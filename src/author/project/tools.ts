import { completed } from '../../spec/early-stop.ts';
import type { FormatName } from '../../spec/formats.ts';
import { withoutOptions } from '../../sys/text/shell-script.ts';
import { toolOf, wordsOf } from './command-line.ts';

export type Language = 'node' | 'python' | 'go' | 'rust';

/** A linter or a type checker. Options are given as patterns, such as `-f|--format`. */
export interface Tool {
  language?: Language;
  /** For a program with several jobs: the subcommands that check. */
  checks?: RegExp;
  format: FormatName;
  /** The options that make it fix, watch, use a cache, stop early or print something else. */
  unwanted?: { flags: string; valued?: string };
  /** The options with which it only reads, and prints its format. */
  listing: string;
  /** The options with which it makes its own fixes. */
  fixing?: string;
  /** The options whose value may follow after a space, by which to tell a value from a path. */
  valued?: string;
}

export const TOOLS = {
  eslint: {
    language: 'node',
    format: 'eslint',
    unwanted: {
      // --quiet leaves out a file whose errors are all silenced.
      flags: '--fix|--fix-dry-run|--quiet|--cache|--color',
      valued: '-f|--format|-o|--output-file|--max-warnings|--cache-(?:location|strategy)|--fix-type',
    },
    listing: '--format json',
    fixing: '--quiet --fix',
    valued: String.raw`-c|--(?:config|ext|env|global|rule|rulesdir|plugin|parser|flag|concurrency|\w+-(?:path|pattern|options|location)|resolve-\S+|report-\S+-(?:severity|configs))`,
  },
  biome: {
    language: 'node',
    checks: /^(?:lint|check|ci)$/,
    format: 'sarif',
    unwanted: {
      flags: '--write|--fix|--unsafe|--apply(?:-unsafe)?|--staged|--changed|--error-on-warnings|--skip-parse-errors',
      valued: '--reporter(?:-file)?|--max-diagnostics|--diagnostic-level|--since',
    },
    listing: '--reporter=sarif --max-diagnostics=none --diagnostic-level=warn',
    fixing: '--write',
    valued: '--config-path|--only|--skip',
  },
  tsc: {
    language: 'node',
    format: 'tsc',
    unwanted: { flags: '-w|--watch|--(?:noEmit|pretty)(?: true| false)?' },
    listing: '--noEmit',
  },
  ruff: {
    language: 'python',
    checks: /^check$/,
    format: 'sarif',
    unwanted: {
      flags: '--(?:no-)?fix(?:-only)?|--diff|-w|--watch|--statistics|--exit-\\S+|-q|--quiet',
      valued: '--output-(?:format|file)|-o',
    },
    // Without the first two, a setting could make it edit the files that it is only meant to list.
    listing: '--no-fix --no-fix-only --output-format sarif',
    fixing: '--fix --quiet',
    valued:
      '--(?:config|(?:extend-)?(?:select|ignore|exclude|(?:un)?fixable|per-file-ignores)|target-version|line-length)',
  },
  flake8: {
    language: 'python',
    format: 'gnu',
    unwanted: { flags: '-q|--quiet', valued: '--format' },
    listing: '',
  },
  mypy: {
    language: 'python',
    format: 'gnu',
    unwanted: { flags: '--(?:no-)?pretty|--(?:show|hide)-error-codes', valued: '-O|--output' },
    // With `pretty = true`, a message and its rule are spread over several lines.
    listing: '--no-pretty --show-error-codes',
  },
  pyright: {
    language: 'python',
    format: 'pyright',
    unwanted: { flags: '-w|--watch|--warnings|--stats|--verbose|--outputjson' },
    listing: '--outputjson',
  },
  'cargo clippy': {
    language: 'rust',
    format: 'cargo',
    unwanted: { flags: '--fix|--allow-(?:dirty|staged)|--keep-going', valued: '--message-format|--cap-lints' },
    // Without the cap, a denied lint would stop the build before the crates that depend on its own.
    // A real error would stop it too, wherever the other builds had got to, so no two lists would be alike.
    listing: '--keep-going --message-format json -- --cap-lints warn',
    fixing: '--fix --keep-going --allow-dirty --allow-no-vcs -- --cap-lints warn',
  },
  'go vet': { language: 'go', format: 'gnu', unwanted: { flags: '-json' }, listing: '' },
  'golangci-lint': {
    language: 'go',
    checks: /^run$/,
    format: 'sarif',
    unwanted: {
      flags: '--fix|-n|--new(?:-from-(?:rev|merge-base)=)?|--show-stats|--allow-\\w+-runners',
      valued: '--output\\.\\S+?|--new-from-\\S+?|--path-(?:mode|prefix)|--issues-exit-code',
    },
    // Its settings may tell it to fix, or to list only what the last commit added.
    listing:
      '--fix=false --new=false --new-from-rev= --new-from-merge-base= --allow-parallel-runners --path-mode=abs --show-stats=false --output.sarif.path=stdout',
    fixing: '--fix --new=false --new-from-rev= --new-from-merge-base= --allow-parallel-runners',
  },
  shellcheck: {
    format: 'gnu',
    unwanted: { flags: '-f\\w+', valued: '-f|--format' },
    listing: '--format gcc',
  },
  lychee: {
    format: 'lychee',
    unwanted: { flags: '--cache|-v|--verbose|-n|--no-progress', valued: '-f|--format|-o|--output' },
    listing: '--no-progress --verbose --format json',
  },
} satisfies Record<string, Tool>;

export type ToolName = keyof typeof TOOLS;

export const describeTool = (name: ToolName): Tool => TOOLS[name];

/** The tool with which a command checks code. */
export function toolIn(command: string): ToolName | undefined {
  const name = (Object.keys(TOOLS) as ToolName[]).find((each) => each === toolOf(command));
  return name && (describeTool(name).checks?.test(wordsOf(command)[1] ?? '') ?? true) ? name : undefined;
}

/** A command with other options. Both may have a part after ` -- `. */
export function withOptions(command: string, { unwanted }: Tool, options: string): string {
  const kept = unwanted ? withoutOptions(command, unwanted.flags, unwanted.valued) : command;
  const [before, after] = kept.split(/\s--(?!\S)(.*)/s);
  const [own, passed] = options.split(' -- ');
  const rest = [after?.trim(), passed].filter(Boolean);
  return [before, own, ...(rest.length > 0 || after !== undefined ? ['--', ...rest] : [])].filter(Boolean).join(' ');
}

/** A command that runs a tool, as a discovery: it only reads, lists everything, and prints a format. */
export function listingWith(name: ToolName, command: string): { run: string; format: FormatName } {
  const tool = describeTool(name);
  const { format } = tool;
  return { run: completed({ run: withOptions(command, tool, tool.listing), format }), format };
}
