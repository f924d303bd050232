import type { FormatName } from '../../spec/formats.ts';
import { isSimpleCommand, toolOf, wordsOf } from './command-line.ts';

interface Tool {
  format: FormatName;
  /** The options that make it print that format. */
  options?: string;
  /** Matches a command that chooses its own output, or does another job. */
  leaveAlone?: RegExp;
  /** Globs of the files through which a change could turn its checks off. */
  configuration: string[];
}

const PYTHON_CONFIGURATION = ['pyproject.toml', 'setup.cfg'];

const TOOLS: Record<string, Tool> = {
  ruff: {
    format: 'sarif',
    options: '--output-format sarif',
    leaveAlone: /--output-format|ruff format/,
    configuration: ['pyproject.toml', 'ruff.toml', '.ruff.toml'],
  },
  flake8: {
    format: 'gnu',
    leaveAlone: /--format|\s-q/,
    configuration: [...PYTHON_CONFIGURATION, '.flake8', 'tox.ini'],
  },
  mypy: {
    format: 'gnu',
    // With `pretty = true`, a message and its rule are spread over several lines.
    options: '--no-pretty',
    leaveAlone: /--output|\s-O|--pretty/,
    configuration: [...PYTHON_CONFIGURATION, 'mypy.ini', '.mypy.ini'],
  },
  pytest: {
    format: 'junit',
    options: '--continue-on-collection-errors --junitxml=junit.xml',
    leaveAlone: /--junit-?xml|--co\b|--collect-only/,
    configuration: [...PYTHON_CONFIGURATION, 'pytest.ini', 'tox.ini', 'conftest.py'],
  },
  eslint: {
    format: 'eslint',
    options: '--format json',
    leaveAlone: /--format|\s-f/,
    configuration: ['eslint.config.*', '.eslintrc*', '.eslintignore', 'eslint-suppressions.json', 'package.json'],
  },
  tsc: { format: 'tsc', configuration: ['tsconfig*.json', 'package.json'] },
  vitest: {
    format: 'junit',
    options: '--reporter=junit --outputFile=junit.xml',
    leaveAlone: /--reporter/,
    configuration: ['vitest.config.*', 'vite.config.*', 'package.json'],
  },
  shellcheck: { format: 'gnu', options: '--format gcc', leaveAlone: /--format|\s-f/, configuration: ['.shellcheckrc'] },
  'go vet': { format: 'gnu', leaveAlone: /-json/, configuration: ['go.mod'] },
};

const toolFor = (run: string): Tool | undefined => (Object.hasOwn(TOOLS, toolOf(run)) ? TOOLS[toolOf(run)] : undefined);

/** A known tool's command with the options that it lacks, and the format that it then prints, if that is known. */
export function amendCommand(run: string): { run: string; format?: FormatName } {
  const tool = toolFor(run);
  if (!tool || !isSimpleCommand(run)) return { run };
  const [program, subcommand] = wordsOf(run);
  // With `fix = true` in its configuration, ruff rewrites the files that it checks.
  const mayFix = program === 'ruff' && subcommand === 'check' && !/\s--(?:no-)?fix(?:\s|$)/.test(run);
  const safe = mayFix ? `${run} --no-fix` : run;
  if (tool.leaveAlone?.test(run)) return { run: safe };
  return { run: tool.options && !run.includes(tool.options) ? `${safe} ${tool.options}` : safe, format: tool.format };
}

/** The file under the root that a test runner's options tell it to write JUnit XML to. */
export function junitReportOf(run: string): string | undefined {
  if (!/[jx]unit/i.test(run)) return undefined;
  const option =
    /(?:--junit-?xml|--outputFile(?:\.junit)?|--test-reporter-destination|\soutput)[= ](\w[\w./-]*\.xml)\b/;
  return option.exec(run)?.[1];
}

export const configurationOf = (run: string): string[] => toolFor(run)?.configuration ?? [];
