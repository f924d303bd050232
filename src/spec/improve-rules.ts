import type { Problem } from './problems.ts';
import type { Runtime } from './runtime.ts';
import type { DiscoveryCommand, WriteMode } from './schema.ts';

interface Fields {
  runtime: Partial<Runtime>;
  target_discovery_command?: DiscoveryCommand[];
  write_mode?: WriteMode;
}

/** What cannot work together with `runtime.improve`, or without it. */
export function* improveErrors({
  runtime,
  target_discovery_command: commands,
  write_mode,
}: Fields): Generator<Problem> {
  const field = 'runtime.improve';
  if (!runtime.improve) {
    const message = 'is missing, and the format metrics needs it.\nPut "improve: {direction: lower}" under runtime.';
    if (commands?.some(({ format }) => format === 'metrics')) yield { field, message };
    return;
  }
  const conflicts = [
    commands?.some(({ format }) => format !== 'metrics') &&
      'needs numbers from every discovery command.\nWrite each as {run: ..., format: metrics}.',
    (runtime.isolation ?? 'worktree') !== 'worktree' &&
      write_mode !== 'diagnostic_only' &&
      'drops a change that gains nothing, and only isolation: worktree can.\nPut "isolation: worktree" under runtime.',
    runtime.done_when === 'verified' && 'goes by what discovery measures.\nDrop done_when: verified.',
    runtime.guards?.some((guard) => guard.name === 'only' && guard.only === 'targets') &&
      'has numbers for targets, and those have no files for {only: targets}.\nGive that guard globs, as in {only: [src]}.',
  ];
  for (const message of conflicts) if (message) yield { field, message };
}
