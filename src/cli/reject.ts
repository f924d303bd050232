import { rejectTarget } from '../engine/approval/answers.ts';
import { loadLoop } from '../spec/loop.ts';
import { EXIT } from '../sys/errors.ts';
import { reportAnswer } from './approve.ts';

export default function reject(name: string, id: string, flags: { stateFile?: string; why: string }): number {
  const loop = loadLoop(name);
  reportAnswer('Rejected', rejectTarget(loop, id, flags).ids, loop, name);
  return EXIT.done;
}
