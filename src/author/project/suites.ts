import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { TEST_RUNNERS, testRunnerIn } from '../../measure/tests/runners.ts';
import type { TestCommand } from '../../spec/test-command.ts';
import { isInside } from '../../sys/files/relocate.ts';
import { shellQuote } from '../../sys/text/phrases.ts';
import { wordsIn } from '../../sys/text/shell-script.ts';
import { isInstalled } from '../../work/agents/installed.ts';
import { findFiles, foldersWith, mentions } from './files.ts';
import { lineOf, pathFor, type Step, stepsOf, workspacesOf } from './node.ts';
import { hasPythonTests, hasPythonTool, virtualenvOf, withOwnCode } from './python.ts';
import { type Language, type ToolName, toolIn } from './tools.ts';

/** A project's tests in one language. */
export interface Suite {
  language?: Language;
  commands: TestCommand[];
  /** How an agent runs some of them. */
  allow: string[];
  isInstalled: boolean;
}

/** Git ignores this folder. */
const REPORTS = '.loop';

/** A command that starts a runner, made to name its tests. `way` leads from where it runs to the root. */
export function named(command: string, way = '.', reports = REPORTS): TestCommand | undefined {
  // Only npm itself sets its variables.
  const name = wordsIn(command) && !/\$\{?npm_/.test(command) ? testRunnerIn(command) : undefined;
  if (!name) return undefined;
  const { naming, format, report: file } = TEST_RUNNERS[name];
  const report = file && posix.join(reports, file);
  return { run: naming(command, posix.join(way, report ?? '')), format, ...(report && { report }) };
}

const namedIn = ({ folder, command }: Step): TestCommand | undefined =>
  named(command, posix.relative(`/${folder}`, '/') || '.');

/** The steps of a test script without those that run the loop's own tools, which fail until the loop is done. */
function withoutTools(steps: Step[], tools: ToolName[]): Step[] {
  return steps.flatMap((step) => {
    const tool = toolIn(step.command);
    if (!tool || !tools.includes(tool)) return step;
    // Despite errors, tsc writes the files that the tests may need.
    return tool === 'tsc' && !step.command.includes('--noEmit')
      ? { ...step, command: `{ ${step.command} || true; }` }
      : [];
  });
}

/** A command for each runner among the steps, with the steps that lead up to it. The last also has those after it. */
function commandsOf(steps: Step[]): TestCommand[] {
  const groups: Step[][] = [[]];
  for (const [index, step] of steps.entries()) {
    groups.at(-1)?.push(step);
    if (namedIn(step) && steps.slice(index + 1).some(namedIn)) groups.push([]);
  }
  return groups.flatMap((group) => {
    const runner = group.find(namedIn);
    const { folder } = runner ?? group[0] ?? {};
    if (!folder) return [];
    const line = lineOf(group.map((step) => ({ ...step, command: namedIn(step)?.run ?? step.command })));
    // With CI set, runners neither watch nor write snapshots.
    const run = [`export CI=true ${pathFor(folder)}`, ...(runner ? [`mkdir -p ${REPORTS}`] : []), line].join('\n');
    return { ...(runner && namedIn(runner)), run };
  });
}

function nodeCommands(root: string, folder: string, tools: ToolName[]): TestCommand[] {
  const isTool = (command: string): boolean => tools.some((tool) => tool === toolIn(command));
  const steps = stepsOf(root, folder, 'test', (command) => named(command) !== undefined || isTool(command));
  const isPlain = steps.length > 0 && !steps.some((step) => namedIn(step) || isTool(step.command));
  return isPlain ? [{ run: lineOf([{ folder, command: 'npm test' }]) }] : commandsOf(withoutTools(steps, tools));
}

const NODE_RUNNERS = ['vitest', 'jest', 'mocha'] as const;

export function nodeSuite(root: string, tools: ToolName[]): Suite {
  const workspaces = workspacesOf(root);
  const packages =
    workspaces.length > 0 ? workspaces : foldersWith(root, 'package.json').filter((each) => each !== '.');
  const installed = NODE_RUNNERS.filter((name) => existsSync(join(root, 'node_modules/.bin', name)));
  const commands = [
    nodeCommands(root, '.', tools),
    packages.flatMap((folder) => nodeCommands(root, folder, tools)),
    findFiles(root, '**/{*.{test,spec}.*,{test,__tests__}/*}').length > 0
      ? commandsOf(installed.slice(0, 1).map((command) => ({ folder: '.', command })))
      : [],
  ].find((found) => found.length > 0);
  const spellings = installed.flatMap((name) => [`npx ${name}`, `node_modules/.bin/${name}`]);
  const usesNode = commands?.some(({ report }) => report?.endsWith(TEST_RUNNERS.node.report ?? ''));
  const allow = ['npm test', ...spellings, ...(usesNode ? ['node --test'] : [])];
  return { language: 'node', commands: commands ?? [], allow, isInstalled: true };
}

/** The same command in each of some folders. */
function inEach(folders: string[], command: string): TestCommand[] {
  return folders.flatMap((folder) => {
    const test = namedIn({ folder, command });
    return test ? { ...test, run: lineOf([{ folder, command: test.run }]) } : [];
  });
}

/** A Cargo workspace takes in the packages below it. */
function cargoFolders(root: string): string[] {
  const folders = foldersWith(root, 'Cargo.toml');
  return folders.filter(
    (folder) => !folders.some((outer) => outer !== folder && (outer === '.' || isInside(folder, outer))),
  );
}

function otherSuite(root: string): Suite {
  const batsFolders = [...new Set(findFiles(root, '{,test/,tests/}*.bats').map(posix.dirname))];
  if (mentions(root, 'Makefile', /^test\s*:(?!=)/m))
    return { commands: [{ run: 'make test' }], allow: ['make test'], isInstalled: isInstalled('make') };
  const commands = batsFolders.length > 0 ? [{ run: `bats ${batsFolders.map(shellQuote).join(' ')}` }] : [];
  return { commands, allow: ['bats'], isInstalled: isInstalled('bats') };
}

/** The project's tests, without what runs `tools`. A Makefile or Bats counts only where no language has tests. */
export function suitesOf(root: string, tools: ToolName[] = []): Suite[] {
  const goModules = foldersWith(root, 'go.mod').filter(
    (folder) => findFiles(join(root, folder), '**/*_test.go', 8).length > 0,
  );
  const suites: Suite[] = [
    nodeSuite(root, tools),
    {
      language: 'python',
      commands: inEach(hasPythonTests(root) ? ['.'] : [], `${withOwnCode(root)} pytest -q`),
      allow: ['pytest', `${virtualenvOf(root)}/bin/pytest`, 'python -m pytest'],
      isInstalled: hasPythonTool(root, 'pytest'),
    },
    {
      language: 'go',
      // go test runs some of vet's checks itself, and a loop may be there to clear those.
      commands: inEach(goModules, 'go test -vet=off ./...'),
      allow: ['go test'],
      isInstalled: isInstalled('go'),
    },
    {
      language: 'rust',
      // Checkouts must not share a target folder, since Cargo tells what is fresh by file times.
      commands: inEach(cargoFolders(root), 'cargo test --workspace --target-dir target'),
      allow: ['cargo test'],
      isInstalled: isInstalled('cargo'),
    },
  ];
  const found = suites.filter(({ commands }) => commands.length > 0);
  return found.length > 0 ? found : [otherSuite(root)].filter(({ commands }) => commands.length > 0);
}

/** The suites of some languages. If one of those is not known, any suite may cover it. */
export function suitesFor(suites: Suite[], languages: (Language | undefined)[]): Suite[] {
  if (languages.length === 0 || languages.includes(undefined)) return suites;
  return suites.filter(({ language }) => !language || languages.includes(language));
}

/** Suites as the answer to `local_proxy_command`, in its shortest form. */
export function testsAnswer(suites: Pick<Suite, 'commands'>[]): string | TestCommand | (string | TestCommand)[] {
  const commands = suites.flatMap((suite) => suite.commands).map((command) => (command.format ? command : command.run));
  return commands.length > 1 ? commands : (commands[0] ?? 'none');
}

/** A typed command as that answer, in the form that names its tests if its runner is known. */
export function typedTests(root: string, typed: string): unknown {
  if (/^(?:npm|pnpm|yarn)(?: run)? test$/.test(typed)) {
    const commands = nodeCommands(root, '.', []);
    return commands.some(({ format }) => format) ? testsAnswer([{ commands }]) : typed;
  }
  const test = named(typed);
  return test?.report ? { ...test, run: `mkdir -p ${REPORTS}\n${test.run}` } : (test ?? typed);
}
