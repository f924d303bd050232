import { dirname, relative, resolve } from 'node:path';
import { landOf } from '../../spec/land.ts';
import type { Target } from '../../state/target.ts';
import { pathsOf } from '../../state/target-files.ts';
import { UsageError } from '../../sys/errors.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { readCodeowners } from './codeowners.ts';
import type { GroupingRules } from './grouping.ts';

export const ONE_GROUP = 'all';

export type Labelling = Pick<GroupingRules, 'labelOf' | 'filesOf'>;

/** What `land.group_by` makes of targets, going by the files and the CODEOWNERS of `base`. */
export async function labellingAt(workspace: Workspace, base: string, signal: AbortSignal): Promise<Labelling> {
  const { root, spec } = workspace.current.loop;
  const git = workspace.template.project.with({ signal });
  const tracked = new Set((await git.names('ls-tree', '-r', '-z', '--name-only', base)).map(workspace.fromRoot));
  const filesOf = (target: Target): string[] => [...new Set(pathsOf(target, root))].filter((path) => tracked.has(path));

  const { group_by } = landOf(spec);
  if (group_by === 'all') return { filesOf, labelOf: () => ONE_GROUP };
  if (group_by === 'target') return { filesOf, labelOf: ({ id }) => id };
  if (group_by === 'folder')
    return { filesOf, labelOf: (target) => dirname(filesOf(target)[0] ?? '').replace(/^\.$/, 'root') };

  const owners = await readCodeowners(git, base);
  if (!owners)
    throw new UsageError(
      'land.group_by is owner, and the base has no CODEOWNERS file.\n  Push one, or group by folder instead.',
    );
  const ownersOf = (file: string): string[] => owners(relative(workspace.repository.top, resolve(root, file)));
  return { filesOf, labelOf: (target) => filesOf(target).slice(0, 1).flatMap(ownersOf).join(' ') || 'unowned' };
}
