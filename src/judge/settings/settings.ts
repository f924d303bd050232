import { dirname, join, relative } from 'node:path/posix';
import { diffArrays } from 'diff';
import { hasCommand } from '../../spec/runtime.ts';
import type { Spec } from '../../spec/schema.ts';
import { importedOnlyBy } from './imports.ts';
import { isConfigurationCode, kindByName } from './names.ts';
import { scriptsRunBy } from './scripts.ts';
import type { Tree } from './tree.ts';

export const DISCOVERY_SCRIPT = 'a file that discovery executes or obeys';

/** The kind of setting that a file is, as that would follow its name. Undefined if it is none. */
export type KindOf = (path: string) => string | undefined;

/** The scripts that a loop's commands execute. `root` is its folder in `tree`. */
export async function scriptsOf(
  tree: Tree,
  spec: Spec,
  root: string,
): Promise<Record<'ofDiscovery' | 'ofGates', Set<string>>> {
  const { checks, verify = '', setup = '' } = spec.runtime;
  const commandsOf = (list: { run: string }[]): string[] => list.map(({ run }) => run);
  return {
    ofDiscovery: await scriptsRunBy(commandsOf(spec.target_discovery_command), root, tree),
    ofGates: await scriptsRunBy(
      [...commandsOf([...spec.tests, ...checks.filter(hasCommand)]), verify, setup],
      root,
      tree,
    ),
  };
}

const BENCHMARK_NAME = /(^|[/._-])(bench(es|marks?)?|perf)([/._-]|$)/i;

/** Whether a file is a benchmark or its workload. A tool such as hyperfine or `go test` runs those without naming them. */
export function isBenchmark(path: string, { runtime, target_discovery_command: commands }: Spec): boolean {
  if (!runtime.improve) return false;
  return BENCHMARK_NAME.test(path) || (path.endsWith('_test.go') && commands.some(({ run }) => /\s-bench\b/.test(run)));
}

/** Knows the files in `tree` that say how a loop measures. */
export async function settingsIn(tree: Tree, spec: Spec, root: string): Promise<KindOf> {
  const { ofDiscovery, ofGates } = await scriptsOf(tree, spec, root);
  const code = [...[...tree.paths].filter(isConfigurationCode), ...ofDiscovery, ...ofGates];
  const importers = await importedOnlyBy(code, tree);
  const linked = new Map<string, string>();
  for (const link of tree.links)
    if (ofDiscovery.has(link) || ofGates.has(link) || kindByName(link, false))
      linked.set(join(dirname(link), await tree.read(link)), link);
  return (path) => {
    if (linked.has(path)) return `the file that ${linked.get(path)} links to`;
    if (ofDiscovery.has(path)) return DISCOVERY_SCRIPT;
    if (isBenchmark(relative(root, path), spec)) return 'a part of the benchmark';
    const kind =
      kindByName(path, !tree.paths.has(path)) ??
      (ofGates.has(path) ? 'a file that a gate executes or obeys' : undefined);
    const importer = importers.get(path);
    // The program under a benchmark may have no other importer.
    const isMeasured = spec.runtime.improve && ofDiscovery.has(importer ?? '') && /(^|\/)(src|lib)\//.test(path);
    return kind ?? (importer && !isMeasured ? `code that ${importer} imports` : undefined);
  };
}

/** The first line of `before` that was changed though it is not one of `lines`. A new line must be beside one of them. */
export function changedOutside(before: string, after: string, lines: number[]): number | undefined {
  let line = 1;
  for (const { added, removed, count } of diffArrays(before.split('\n'), after.split('\n'))) {
    if (added) {
      if (!lines.includes(line) && !lines.includes(line - 1)) return line;
      continue;
    }
    for (const end = line + count; line < end; line++) if (removed && !lines.includes(line)) return line;
  }
  return undefined;
}
