import type { Loop } from '../spec/loop.ts';
import type { Target } from '../targets/identity.ts';
import { count, oneLine } from '../text/phrases.ts';

/** A target that a commit helps, with the findings that it leaves it. */
export interface Helped extends Target {
  left?: number;
}

function subjectFor(targets: Helped[]): string {
  const [{ id = '', left = 0 } = {}] = targets;
  const what = targets.length === 1 ? oneLine(id, 200) : count(targets.length, 'target');
  // Mending a fatal finding can bring out more than there were.
  const fixed = targets.reduce((sum, each) => sum + Math.max(1, (each.findings?.length ?? 0) - (each.left ?? 0)), 0);
  const isWhole = targets.length === 1 ? left === 0 : !targets.some(({ findings }) => findings);
  return isWhole ? `fix ${what}` : `fix ${count(fixed, 'finding')} in ${what}`;
}

export function commitMessage({ spec }: Loop, targets: Helped[], waived: string[]): string {
  const trailers = [
    `Loop: ${spec.loop_slug}`,
    ...targets.map(({ id }) => `Loop-Target: ${oneLine(id)}`),
    ...waived.map((name) => `Loop-Waived: ${oneLine(name)}`),
  ];
  return `${spec.loop_slug}: ${subjectFor(targets)}\n\n${spec.goal}\n\n${trailers.join('\n')}`;
}
