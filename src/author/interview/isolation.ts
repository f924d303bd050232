import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { chooseDestination } from '../../deliver/choose.ts';
import { withRunner } from '../../spec/commands/runner.ts';
import type { ValidFields } from '../../spec/cross-field.ts';
import { TOKEN_VARIABLES } from '../../spec/forges.ts';
import { isTestFormat } from '../../spec/formats.ts';
import { landOf } from '../../spec/land.ts';
import type { Loop } from '../../spec/loop.ts';
import type { Runtime } from '../../spec/runtime.ts';
import { UsageError } from '../../sys/errors.ts';
import { isInside } from '../../sys/files/relocate.ts';
import { Git } from '../../sys/git/git.ts';
import { openRepository } from '../../sys/git/repository.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import { isInstalled } from '../../work/agents/installed.ts';
import { settingsNamedBy } from '../project/own-commands.ts';
import { suitesFor, suitesOf, testsAnswer } from '../project/suites.ts';
import { describeTool, toolIn } from '../project/tools.ts';
import { asksForge, isRemote, readsDatabase } from './edge-cases.ts';

interface Ecosystem {
  /** Where a project keeps its installed dependencies. */
  folders: string[];
  /** By lock file. The first that is found decides. */
  installers: Record<string, string>;
}

/** Cargo and Go fetch what they need, so they have no row. */
const ECOSYSTEMS: Ecosystem[] = [
  {
    folders: ['node_modules'],
    installers: {
      'pnpm-lock.yaml': 'pnpm install --frozen-lockfile',
      'yarn.lock': 'yarn install --frozen-lockfile',
      'bun.lock': 'bun install --frozen-lockfile',
      'bun.lockb': 'bun install --frozen-lockfile',
      'package-lock.json': 'npm ci',
      'npm-shrinkwrap.json': 'npm ci',
    },
  },
  {
    folders: ['.venv', 'venv'],
    installers: { 'uv.lock': 'uv sync --frozen', 'poetry.lock': 'poetry install', 'Pipfile.lock': 'pipenv sync --dev' },
  },
  { folders: ['vendor/bundle'], installers: { 'Gemfile.lock': 'bundle install' } },
  { folders: ['vendor'], installers: { 'composer.lock': 'composer install' } },
  { folders: ['deps'], installers: { 'mix.lock': 'mix deps.get' } },
];

/** What the guesses go by. Paths are relative to the loop's root. */
export interface Project {
  tracked: string[];
  exists(path: string): boolean;
  isInstalled(program: string): boolean;
}

/** What a checkout needs, and what would test a change in it. */
export interface Survey {
  copy?: string[];
  setup?: string;
  /** Gives `local_proxy_command` for a discovery's commands. Absent if the project has no tests. */
  tests?(discovery: string[]): unknown;
}

const withGit = <Result>(cwd: string, use: (git: Git) => Promise<Result>): Promise<Result> =>
  withRunner((runner) => use(new Git(runner, { cwd })));

/** Installed dependencies are copied, which needs no network. Only where there are none does a lock file's installer run. */
export function guessDependencies({ tracked, exists, isInstalled }: Project): Pick<Survey, 'copy' | 'setup'> {
  const isUntracked = (folder: string): boolean => exists(folder) && !tracked.some((file) => isInside(file, folder));
  const copy = ECOSYSTEMS.flatMap(({ folders }) => folders.filter(isUntracked));
  const commands = ECOSYSTEMS.filter(({ folders }) => !folders.some(isUntracked))
    .flatMap(({ installers }) => Object.entries(installers).find(([file]) => tracked.includes(file))?.[1] ?? [])
    .filter((command) => isInstalled(command.replace(/ .*/, '')));
  return { copy: copy.length > 0 ? copy : undefined, setup: commands.join(' && ') || undefined };
}

/** The project's tests that can be run here and that cover what a discovery's tools check, without those tools. */
export function guessTests(root: string, discovery: string[]): unknown {
  const tools = discovery.map(toolIn);
  const suites = suitesOf(
    root,
    tools.flatMap((tool) => tool ?? []),
  );
  const languages = tools.map((tool) => tool && describeTool(tool).language);
  const covering = suitesFor(suites, languages).filter((suite) => suite.isInstalled);
  return covering.length > 0 ? testsAnswer(covering) : undefined;
}

/** A change lands only if discovery sees the fix in a checkout, which it cannot when it asks a server or a database. */
export function proposeIsolation(fields: ValidFields): Runtime['isolation'] {
  if (readsDatabase(fields)) return 'none';
  if (!isRemote(fields)) return 'worktree';
  // An agent may well edit files, whatever its targets are.
  return asksForge(fields) || fields.runtime.agent ? 'scratch' : 'none';
}

/** The settings that come with an isolation, by field. Those that the loop has decided on already are left out. */
export function proposeSafeguards(
  isolation: Runtime['isolation'],
  fields: ValidFields,
  survey: Survey = {},
): JsonObject {
  const { runtime, target_discovery_command: commands = [] } = fields;
  const before = runtime.isolation ?? 'none';
  const configuration = settingsNamedBy(commands.map(({ run }) => run));
  // Where failing tests are the targets, the tests as a whole cannot pass until the end.
  const tests = commands.some(({ format }) => isTestFormat(format))
    ? undefined
    : survey.tests?.(commands.map(({ run }) => run));
  const proposal = {
    ...(isolation === 'worktree' &&
      before !== 'worktree' && {
        'runtime.protect': configuration.length > 0 ? configuration : undefined,
        local_proxy_command: tests,
      }),
    ...(isolation !== 'none' && before === 'none' && { 'runtime.copy': survey.copy, 'runtime.setup': survey.setup }),
  };
  return Object.fromEntries(Object.entries(proposal).filter(([, value]) => value !== undefined));
}

/** Undefined outside a git repository. Only tracked lock files count, since a checkout has no others. */
export async function surveyRepository(root: string): Promise<Survey | undefined> {
  const { stdout, failure } = await withGit(root, (git) => git.try('ls-files', '-z'));
  if (failure) return undefined;
  const project: Project = {
    tracked: stdout.split('\0'),
    exists: (path) => existsSync(join(root, path)),
    isInstalled,
  };
  const tests = (discovery: string[]): unknown => guessTests(root, discovery);
  return { ...guessDependencies(project), ...(tests([]) !== undefined && { tests }) };
}

export async function hasCommit(root: string): Promise<boolean> {
  return withGit(root, (git) => git.succeeds('rev-parse', '--verify', 'HEAD'));
}

/** Why the repository is not ready for this loop's isolation, in the words that a run would use. */
export async function repositoryProblem(loop: Loop): Promise<string | undefined> {
  const { isolation } = loop.spec.runtime;
  if (isolation === 'none' || loop.spec.write_mode === 'diagnostic_only') return undefined;
  const hasToken = Object.values(TOKEN_VARIABLES).some((names) => names.some((name) => process.env[name]));
  if (landOf(loop.spec).to === 'pull_requests' && !hasToken && !isInstalled('gh'))
    return 'Pull requests need a login. Install gh and run "gh auth login", or set GH_TOKEN or GITEA_TOKEN.';
  try {
    await withGit(loop.root, async (git) => {
      const repository = await openRepository(git, `isolation: ${isolation}`);
      if (isolation === 'worktree') await chooseDestination(git, repository, loop, {});
    });
    return undefined;
  } catch (error) {
    if (error instanceof UsageError) return error.message;
    throw error;
  }
}
