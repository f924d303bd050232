import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { textOf } from '../../sys/files/read.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import { shellQuote } from '../../sys/text/phrases.ts';
import { wordsIn } from '../../sys/text/shell-script.ts';
import { foldersWith, hasFile, mentions } from '../project/files.ts';
import { lineOf, pathFor, type Step, workspacesOf } from '../project/node.ts';
import { ownCommands } from '../project/own-commands.ts';
import { hasSrcLayout, inVirtualenv, virtualenvOf } from '../project/python.ts';
import { scriptsWithoutExtension } from '../project/shell-scripts.ts';
import { describeTool, listingWith, type ToolName, withOptions } from '../project/tools.ts';
import type { Parts } from './parts.ts';

// How each preset for a linter or a type checker runs its tool in a project.

const inFolders = (folders: string[], command: string): Step[] =>
  (folders.length > 0 ? folders : ['.']).map((folder) => ({ folder, command }));

/** The project's own commands for a tool, or else `usual`. */
function stepsFor(root: string, tool: ToolName, usual: Step[]): Step[] {
  const own = ownCommands(root, tool);
  return own.length > 0 ? own : usual;
}

/** `variables` say where the program is. */
function scriptFor({ folder, command }: Step, variables?: (folder: string) => string): string {
  if (folder === '.') return [variables?.(folder), command].filter(Boolean).join(' ');
  return [...(variables ? [`export ${variables(folder)}`] : []), `cd ${shellQuote(folder)}`, command].join('\n');
}

function discoveryOf(tool: ToolName, steps: Step[], variables?: (folder: string) => string): JsonObject[] {
  return steps.map(({ folder, command }) => {
    const { run, format } = listingWith(tool, command);
    return { run: scriptFor({ folder, command: run }, variables), format };
  });
}

/** A command without the paths that it names after its first `fixed` words. */
function withoutPaths(command: string, fixed: number, valued = '(?!)'): string {
  const words = wordsIn(command) ?? [];
  const start = words.findIndex((word) => !/^\w+=/.test(word)) + fixed;
  const takesValue = new RegExp(`^(?:${valued})$`);
  const isPath = (word: string, index: number): boolean =>
    index >= start && (word === '--' || !word.startsWith('-')) && !takesValue.test(words[index - 1] ?? '');
  return words.filter((word, index) => !isPath(word, index)).join(' ');
}

/** The tool's own fixer. Where the tool can be given files, it gets those of the batch. Exit 1 only means that findings are left. */
function fixerOf(name: ToolName, steps: Step[], variables?: (folder: string) => string): string {
  const tool = describeTool(name);
  const fixing = (command: string): string => withOptions(command, tool, tool.fixing ?? '');
  const [first] = steps;
  if (tool.valued && first && steps.every(({ folder }) => folder === '.')) {
    const command = fixing(withoutPaths(first.command, tool.checks ? 2 : 1, tool.valued));
    return scriptFor(
      { folder: '.', command: `xargs -0 sh -c 'env "$@" || test $? = 1' sh ${command} -- <"$LOOP_BATCH_IDS"` },
      variables,
    );
  }
  return steps
    .map(({ folder, command }) => {
      const line = lineOf([{ folder, command: fixing(command) }]);
      const alone = variables ? `(export ${variables(folder)}; ${line})` : folder === '.' ? line : `(${line})`;
      return `${alone} || test $? = 1`;
    })
    .join('\n');
}

const nodeSpellings = (tool: string): string[] => [`npx ${tool}`, `node_modules/.bin/${tool}`];

/** The root if it has a tool's settings, and else the packages that have. */
export function configuredFolders(root: string, settings: RegExp): string[] {
  return hasFile(root, settings) ? ['.'] : workspacesOf(root).filter((folder) => hasFile(join(root, folder), settings));
}

export const ESLINT_SETTINGS = /^(?:eslint\.config\.|\.eslintrc)/;
export const BIOME_SETTINGS = /^biome\.jsonc?$/;
export const TSCONFIG = /^tsconfig\.json$/;

function nodeLinter(tool: ToolName, steps: Step[]): Parts {
  return {
    tool,
    discovery: discoveryOf(tool, steps, pathFor),
    fixer: fixerOf(tool, steps, pathFor),
    allow: [...nodeSpellings(tool), 'npm run lint'],
  };
}

export function eslint(root: string): Parts {
  // A fix may leave an entry of the suppressions file unused, and only newer versions have the option that allows that.
  const option = '--pass-on-unpruned-suppressions';
  const options = textOf(root, 'node_modules/eslint/lib/options.js');
  const hasOption = options ? options.includes(option.slice(2)) : existsSync(join(root, 'eslint-suppressions.json'));
  const steps = stepsFor(root, 'eslint', inFolders(configuredFolders(root, ESLINT_SETTINGS), 'eslint .'));
  const isMissing = ({ command }: Step): boolean => hasOption && !command.includes(option);
  return nodeLinter(
    'eslint',
    steps.map((step) =>
      isMissing(step) ? { ...step, command: step.command.replace(/\beslint(?!\S)/, `$& ${option}`) } : step,
    ),
  );
}

export function biome(root: string): Parts {
  const steps = stepsFor(root, 'biome', inFolders(configuredFolders(root, BIOME_SETTINGS), 'biome lint'));
  // `ci` is `check` with no way to fix.
  return nodeLinter(
    'biome',
    steps.map((step) => ({ ...step, command: step.command.replace(/\bbiome ci\b/, 'biome check') })),
  );
}

/** A tsconfig.json that only refers to others checks nothing, so those are checked. */
function projectsOf(root: string, config: string, depth = 0): string[] {
  const text = textOf(root, config);
  if (depth > 3 || !/"files"\s*:\s*\[\s*\]/.test(text) || text.includes('"include"')) return [config];
  const referred = [...text.matchAll(/"path"\s*:\s*"([^"]+)"/g)].flatMap(([, path = '']) =>
    projectsOf(root, configAt(posix.dirname(config), path), depth + 1),
  );
  return referred.length > 0 ? referred : [config];
}

const configAt = (folder: string, path: string): string =>
  posix.join(folder, path, path.endsWith('.json') ? '' : 'tsconfig.json');

/** Each project is checked from the root, since tsc gives paths from where it runs. */
export function tsc(root: string): Parts {
  const steps = stepsFor(root, 'tsc', inFolders(configuredFolders(root, TSCONFIG), 'tsc'));
  const checks = steps.flatMap(({ folder, command }) => {
    const [option = '', path = '.'] =
      /\s(?:-p|--project|-b|--build)(?:\s+['"]?([^\s'"-][^\s'"]*)['"]?)?(?!\S)/.exec(command) ?? [];
    const own = withOptions(/-b/.test(option) ? 'tsc' : command.replace(option, ''), describeTool('tsc'), '');
    return projectsOf(root, configAt(folder, path)).map((config) => ({
      config,
      command: `${pathFor(folder)} ${own}${config === 'tsconfig.json' ? '' : ` -p ${shellQuote(config)}`}`,
    }));
  });
  const discovery = checks.map(({ config, command }) => {
    // The build info goes nowhere.
    const { run, format } = listingWith(
      'tsc',
      `${command} --emitDeclarationOnly false --incremental --tsBuildInfoFile /dev/null`,
    );
    const lines = [
      `config=$(${command} --showConfig) || { echo "$config" >&2; exit 3; }`,
      `[[ $config == *'"files"'* ]] || { echo ${shellQuote(`${config} takes in no file. Name one that does, with -p.`)} >&2; exit 3; }`,
      run,
    ];
    return { run: lines.join('\n'), format };
  });
  // A file that only an import brings in would leave the list with that import.
  const verify = [
    `compiled=$(${checks.map(({ command }) => `${command} --listFilesOnly`).join(' && ')})`,
    'test -s "$LOOP_TARGET_ID" && grep -qxF "$(pwd -P)/$LOOP_TARGET_ID" <<<"$compiled" ||',
    '  { echo "The file is gone, empty or no longer compiled"; exit 1; }',
  ].join('\n');
  return { tool: 'tsc', discovery, verify, allow: nodeSpellings('tsc') };
}

function pythonChecker(root: string, tool: ToolName, usual: string, spelling: string = tool): Parts {
  const steps = stepsFor(root, tool, inFolders([], usual));
  const variables = (): string => inVirtualenv(root);
  return {
    tool,
    discovery: discoveryOf(tool, steps, variables),
    ...(describeTool(tool).fixing && { fixer: fixerOf(tool, steps, variables) }),
    allow: [spelling, `${virtualenvOf(root)}/bin/${spelling}`],
  };
}

export const ruff = (root: string): Parts => pythonChecker(root, 'ruff', 'ruff check', 'ruff check');

export const pyright = (root: string): Parts => pythonChecker(root, 'pyright', 'pyright');

const MYPY_CONFIGS = ['mypy.ini', '.mypy.ini', 'pyproject.toml', 'setup.cfg'];
const MYPY_NAMES_ITS_FILES = /^\[(?:tool\.)?mypy\](?:(?!^\[)[\s\S])*^\s*(?:files|packages|modules)\s*[=:]/m;

export function mypy(root: string): Parts {
  // A path on the command line would override the files that its settings name.
  const isConfigured = MYPY_CONFIGS.some((file) => mentions(root, file, MYPY_NAMES_ITS_FILES));
  const usual = isConfigured ? 'mypy' : `mypy ${hasSrcLayout(root) ? 'src' : '.'}`;
  return { ...pythonChecker(root, 'mypy', usual), cache: ['.mypy_cache'] };
}

export function clippy(root: string): Parts {
  // Cargo gives paths from its workspace, so only one at the root can be checked.
  const steps = stepsFor(root, 'cargo clippy', inFolders([], 'cargo clippy --workspace --all-targets')).map((step) => ({
    ...step,
    // Checkouts must not share a target folder, since Cargo tells what is fresh by file times.
    command: step.command.includes('--target-dir')
      ? step.command
      : step.command.replace('cargo clippy', '$& --target-dir target'),
  }));
  return {
    tool: 'cargo clippy',
    discovery: discoveryOf('cargo clippy', steps),
    fixer: fixerOf('cargo clippy', steps),
    allow: ['cargo clippy', 'cargo check', 'cargo build', 'cargo test'],
  };
}

const GO_COMMANDS = ['go vet', 'go build', 'go test', 'gofmt'];

export function goVet(root: string): Parts {
  const discovery = discoveryOf('go vet', stepsFor(root, 'go vet', inFolders([], 'go vet ./...')));
  // go vet passes over whatever imports a package that does not compile, so everything is compiled first.
  const compiled = discovery.map((each) => ({
    ...each,
    run: `go list -export -test ./... >/dev/null || exit 3\n${each.run}`,
  }));
  return { tool: 'go vet', discovery: compiled, allow: GO_COMMANDS };
}

export function golangciLint(root: string): Parts {
  const steps = stepsFor(root, 'golangci-lint', inFolders(foldersWith(root, 'go.mod'), 'golangci-lint run'));
  return {
    tool: 'golangci-lint',
    discovery: discoveryOf('golangci-lint', steps),
    fixer: fixerOf('golangci-lint', steps),
    allow: ['golangci-lint run', ...GO_COMMANDS],
  };
}

export function shellcheck(root: string): Parts {
  const pathspecs = [':!loops', '*.sh', '*.bash', ...scriptsWithoutExtension(root)].map(shellQuote).join(' ');
  const { run, format } = listingWith('shellcheck', 'shellcheck --');
  // xargs turns ShellCheck's 1 into 123, except on macOS.
  const discovery = [{ run: `git ls-files -z -- ${pathspecs} | xargs -0 ${run}`, format, ok_exit_codes: [0, 1, 123] }];
  return { tool: 'shellcheck', discovery, allow: ['shellcheck'] };
}

export function lychee(root: string): Parts {
  const pages = "--extensions md,mdx,markdown,html,htm,rst --exclude-path '(?i)changelog'";
  // Only local anchors are checked, since a site's scripts may add those that its HTML lacks.
  const anchors = "--include-fragments --remap '^(https?://[^#]*)#.* $1'";
  // A link that a worker wrote must not make the checker call a cloud's metadata service.
  const usual = `lychee --root-dir "$PWD" ${anchors} --exclude-link-local ${pages} .`;
  return {
    tool: 'lychee',
    discovery: discoveryOf('lychee', stepsFor(root, 'lychee', inFolders([], usual))),
    allow: ['lychee'],
  };
}
