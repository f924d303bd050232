import type { Loop } from '../spec/loop.ts';
import type { Target } from '../targets/identity.ts';
import { count, oneLine } from '../text/phrases.ts';

export function commitMessage({ spec }: Loop, targets: Target[], waived: string[]): string {
  const ids = [...new Set(targets.map(({ id }) => id))];
  const subject = `fix ${ids.length === 1 ? oneLine(ids[0] as string, 200) : count(ids.length, 'target')}`;
  const trailers = [
    `Loop: ${spec.loop_slug}`,
    ...ids.map((id) => `Loop-Target: ${oneLine(id)}`),
    ...waived.map((name) => `Loop-Waived: ${oneLine(name)}`),
  ];
  return `${spec.loop_slug}: ${subject}\n\n${spec.goal}\n\n${trailers.join('\n')}`;
}
