import { basename } from 'node:path';
import { lastPipelineIn } from '../../sys/text/shell-script.ts';

/** What may stand before a command's program: variables, and the runners that find a project's own tools. */
const LAUNCHERS =
  /^(?:\w+=\S*\s+|(?:env|cross-env|time|npx|bunx|uvx|(?:npm|pnpm|yarn|bundle) exec|(?:uv|poetry|pipenv|pipx|hatch|pdm) run|pnpm|yarn)\s+(?:-\S*\s+)*|\S*python[\d.]*\s+-m\s+|node\s+(?=\S*node_modules\/\.bin\/)|node\s+\S+\s+(?=(?:eslint|tsc|biome)\s))*/;

const SEARCH = /^(?:git grep|[ef]?grep|rg|ag)$/;

/** A command from its program on, such as `ruff check` for `uv run ruff check`. */
export const withoutLaunchers = (run: string): string => run.trim().replace(LAUNCHERS, '');

/** The same as words, with no folder before the program. */
export function wordsOf(run: string): string[] {
  const [program = '', ...rest] = withoutLaunchers(run).split(/\s+/);
  return [basename(program), ...rest];
}

/** The tool that a command starts with. For a program with subcommands it has two words, as `go vet` does. */
export function toolOf(run: string): string {
  const [program = '', next = ''] = wordsOf(run);
  return /^(?:go|git|cargo)$/.test(program) && /^\w+$/.test(next) ? `${program} ${next}` : program;
}

export const isSearch = (run: string): boolean => SEARCH.test(toolOf(run));

/**
 * The exit codes with which a search says that nothing matched. A trial with matches never shows them, and without
 * them a loop would fail just as it finished. Commands run with pipefail, so any stage of the last pipeline counts.
 */
export function noMatchExitCodes(run: string): number[] {
  const stages = lastPipelineIn(run);
  // GNU xargs turns its command's 1 into 123.
  if (stages.some((stage) => /^xargs\s(?:.*\s)?(?:[ef]?grep|rg)\s/.test(stage))) return [1, 123];
  return stages.some((stage) => isSearch(stage) || /\s-exec\s+[ef]?grep\s.*\+/.test(stage)) ? [1] : [];
}
