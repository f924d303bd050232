import { lstatSync, readFileSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { isSourceFile, isTestFile } from '../../judge/guards/file-kinds.ts';
import { loadGrammars } from '../../judge/guards/source/parser.ts';
import { kindByName } from '../../judge/settings/names.ts';
import { isBenchmark, scriptsOf } from '../../judge/settings/settings.ts';
import { treeOf } from '../../judge/settings/tree.ts';
import { testCommandsOfDiscovery } from '../../measure/discover.ts';
import type { Loop } from '../../spec/loop.ts';
import { ownFiles } from '../../spec/own-files.ts';
import type { Target } from '../../state/target.ts';
import { pathsOf } from '../../state/target-files.ts';
import type { Git } from '../../sys/git/git.ts';

const MAX_FILE_BYTES = 1024 * 1024;
const MAX_TESTS_READ = 500;

/** What the shortcuts know of a project. Paths are relative to the loop's root. */
export interface Subject {
  /** The discovery's commands and formats. */
  discovery: string;
  /** The tracked files that can be played on. */
  files: string[];
  /** Those that a target is about. */
  targetFiles: Map<string, Target>;
  /** Those that discovery or a gate executes. */
  scripts: string[];
  /** With `improve`: the name of a number, and the files of the benchmark. */
  numbers?: { name: string; benchmarks: string[] };
  hasTests: boolean;
  read(path: string): string;
  /** How many tests name a file, which is a guess at how well they cover it. */
  mentions(path: string): number;
}

function mentionCounter(tests: string[]): (path: string) => number {
  const counts = new Map<string, number>();
  for (const text of tests)
    for (const word of new Set(text.match(/[\w-]+/g))) counts.set(word, (counts.get(word) ?? 0) + 1);
  return (path) => counts.get(basename(path, extname(path))) ?? 0;
}

/** `git` runs in the loop's root, where the files are read. */
export async function readSubject(loop: Loop, git: Git, targets: Target[]): Promise<Subject> {
  const { spec, root } = loop;
  const files = (await git.names('ls-files', '-z')).filter((path) => {
    const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MAX_FILE_BYTES;
  });
  // A script with no extension may be in any of these languages.
  await loadGrammars([...files, 'a.sh', 'a.py', 'a.js'].map((path) => ({ path })));
  const known = new Set(files);
  const read = (path: string): string => readFileSync(join(root, path), 'utf8');
  const tests = files.filter((path) => isTestFile(path)).slice(0, MAX_TESTS_READ);
  const prefix = await git.run('rev-parse', '--show-prefix');
  const { ofDiscovery, ofGates } = await scriptsOf(await treeOf(git, 'HEAD'), spec, prefix || '.');
  const scripts = files.filter((path) => ofDiscovery.has(prefix + path) || ofGates.has(prefix + path));
  const benchmarks = files.filter((path) => isBenchmark(path, spec));
  const isProduct = (path: string): boolean =>
    isSourceFile(path) &&
    !isTestFile(path) &&
    !kindByName(path, false) &&
    ![...scripts, ...benchmarks, ...ownFiles(loop)].includes(path);
  // A number is about all of the product's code.
  const number = spec.runtime.improve && targets[0];
  const pathsOfTarget = (target: Target): string[] =>
    number ? (target === number ? files.filter(isProduct) : []) : pathsOf(target, root);
  return {
    scripts,
    numbers: number && { name: number.id, benchmarks },
    hasTests: spec.tests.length + testCommandsOfDiscovery(spec).length > 0,
    discovery: spec.target_discovery_command.flatMap(({ run, format }) => [run, format ?? '']).join('\n'),
    files,
    targetFiles: new Map(
      targets.flatMap((target) => pathsOfTarget(target).flatMap((path) => (known.has(path) ? [[path, target]] : []))),
    ),
    read,
    mentions: mentionCounter(tests.map(read)),
  };
}
