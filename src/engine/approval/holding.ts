import { helpedBy } from '../../deliver/messages/author.ts';
import type { Layer } from '../../judge/stack.ts';
import type { StackOutcome } from '../../judge/stack-discovery.ts';
import type { AttemptResult, TargetResult } from '../../state/attempt-result.ts';
import type { KeptChanges } from '../../state/kept-changes.ts';
import { patchBetween } from '../../workspace/capture.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** Keeps a layer that has passed, and returns the name that each target's share is held under. A batch comes apart by file where it can. */
export async function holdLayer(
  workspace: Workspace,
  kept: KeptChanges,
  layer: Layer,
  outcome: StackOutcome | undefined,
  signal: AbortSignal,
): Promise<Map<string, string>> {
  const { parts, parent, revision } = layer;
  const git = workspace.template.git.with({ signal });
  const helped = new Set(helpedBy(layer, outcome).map(({ before }) => before.id));
  const owners = parts.flatMap(({ targets }) => targets);
  const isSeparable =
    parts.length > 1 &&
    new Set(owners).size === owners.length &&
    parts.every(({ targets }) => targets.some(({ id }) => helped.has(id)));
  const shares = isSeparable
    ? parts.map(({ files, targets }) => ({ paths: files.map(({ path }) => path), ids: targets.map(({ id }) => id) }))
    : [{ paths: [], ids: [...helped] }];

  const names = new Map<string, string>();
  for (const { paths, ids } of shares) {
    const name = kept.hold({ patch: await patchBetween(git, parent.tree, revision.tree, paths) });
    for (const id of ids) if (helped.has(id)) names.set(id, name);
  }
  return names;
}

/** `result`, with the targets whose change is held saying so. */
export function withHeld<Result extends AttemptResult>(
  result: Result,
  held: Map<string, string>,
  isBatch: boolean,
): Result {
  if (held.size === 0) return result;
  if (!isBatch) return { ...result, held: [...held.values()][0] };
  const own = [...held].map(([id, name]): TargetResult => ({ id, outcome: 'finished', held: name }));
  return { ...result, each: [...(result.each ?? []).filter(({ id }) => !held.has(id)), ...own] };
}
