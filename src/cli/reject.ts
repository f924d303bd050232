import { rejectTarget } from '../engine/approval/answers.ts';
import { EXIT } from '../sys/errors.ts';
import { reportAnswer } from './approve.ts';
import { loadLoopBefore, TARGET_ID } from './loop-before-id.ts';
import { inKnownRepository } from './one-repository.ts';

export default function reject(
  first: string | undefined,
  second: string | undefined,
  flags: { stateFile?: string; why: string; repo?: string },
): number {
  const { loop, name, words } = loadLoopBefore([TARGET_ID], first, second);
  reportAnswer('Rejected', rejectTarget(inKnownRepository(loop, flags), ...words, flags).ids, loop, name);
  return EXIT.done;
}
