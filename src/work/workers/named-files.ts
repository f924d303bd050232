import { existsSync, statSync } from 'node:fs';
import { isAbsolute, join, normalize } from 'node:path';
import type { Loop } from '../../spec/loop.ts';
import type { Rung } from '../../spec/runtime.ts';
import { textOf } from '../../sys/files/read.ts';
import { Git } from '../../sys/git/git.ts';
import { isObject } from '../../sys/text/json.ts';
import { BrokenSetup, copyAdvice } from '../../workspace/broken-setup.ts';
import type { Attempt } from '../attempt.ts';
import { resultOfSetback } from '../setback.ts';
import type { Worker } from './worker.ts';

const MAX_SCRIPT_BYTES = 256 * 1024;

function sizeOf(path: string): number | undefined {
  const stats = existsSync(path) ? statSync(path) : undefined;
  return stats?.isFile() ? stats.size : undefined;
}

/** The files under `root` that a script names by a relative path, other than in a comment or to write to them. */
function filesIn(script: string, root: string): string[] {
  const words = script.replace(/^\s*#.*|>\s*\S+/gm, '').match(/[^\s'"`=;|&<>(),:@]+/g) ?? [];
  const paths = new Set(words.map((word) => normalize(word)));
  return [...paths].filter(
    (path) => !isAbsolute(path) && !path.startsWith('..') && sizeOf(join(root, path)) !== undefined,
  );
}

function commandsIn(steps: unknown): string[] {
  if (Array.isArray(steps)) return steps.flatMap(commandsIn);
  const own = isObject(steps) && typeof steps.run === 'string' ? [steps.run] : [];
  return isObject(steps) ? [...own, ...Object.values(steps).flatMap(commandsIn)] : [];
}

/** What its commands name. A script that they run mentions many files, so there only those count that discovery reads. */
function filesNamedBy({ worker, steps }: Rung, { root, spec }: Loop): string[] {
  const named = filesIn(worker ?? commandsIn(steps).join('\n'), root);
  const discovered = filesIn(spec.target_discovery_command.map(({ run }) => run).join('\n'), root);
  const inScripts = named
    .filter((path) => (sizeOf(join(root, path)) ?? 0) <= MAX_SCRIPT_BYTES)
    .flatMap((path) => filesIn(textOf(root, path), root));
  return [...new Set([...named, ...inScripts.filter((path) => discovered.includes(path))])];
}

async function ignoredAmong(paths: string[], root: string, { runner, signal }: Attempt): Promise<string[]> {
  if (paths.length === 0) return [];
  const git = new Git(runner, { cwd: root, signal, input: paths.join('\0') });
  return (await git.try('check-ignore', '-z', '--stdin')).stdout.split('\0').filter(Boolean);
}

/**
 * Keeps `worker` from starting in a checkout that lacks an ignored file which it names. Without its database, say, it
 * could send a payment and then fail to record that, on every attempt.
 */
export function requiringNamedFiles(worker: Worker, rung: Rung, loop: Loop): Worker {
  if (loop.spec.runtime.isolation === 'none') return worker;
  const named = filesNamedBy(rung, loop);
  return {
    ...worker,
    async work(attempt) {
      const absent = named.filter((path) => !existsSync(join(attempt.cwd, path)));
      const missing = await ignoredAmong(absent, loop.root, attempt);
      if (missing.length === 0) return worker.work(attempt);
      const problem = `The worker names ${missing.join(', ')}, which git ignores, so its checkout lacks that.`;
      const live =
        'A copy is thrown away. If the worker has to change the real one, put "isolation: none" there instead.';
      return resultOfSetback(new BrokenSetup(problem, `${copyAdvice(loop, missing, problem)}\n${live}`));
    },
  };
}
