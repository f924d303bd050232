import { EXIT } from '../errors.ts';
import { rejectTarget } from '../run/approval/answers.ts';
import { loadLoop } from '../spec/loop.ts';
import { reportAnswer } from './approve.ts';

export default function reject(name: string, id: string, flags: { stateFile?: string; why: string }): number {
  const loop = loadLoop(name);
  reportAnswer('Rejected', rejectTarget(loop, id, flags).ids, loop, name);
  return EXIT.done;
}
