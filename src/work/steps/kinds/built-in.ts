import type { BuiltInKind } from '../kind.ts';
import { agent } from './agent.ts';
import { approve } from './approve.ts';
import { blocked } from './blocked.ts';
import { check } from './check.ts';
import { forEach } from './for-each.ts';
import { parallel } from './parallel.ts';
import { repeat } from './repeat.ts';
import { repeatUntil } from './repeat-until.ts';
import { retry } from './retry.ts';
import { run } from './run.ts';
import { sequence } from './sequence.ts';
import { switchStep } from './switch.ts';
import { tap } from './tap.ts';
import { tryStep } from './try.ts';
import { whileLoop } from './while.ts';

export const builtInKinds: BuiltInKind[] = [
  run,
  agent,
  check,
  blocked,
  approve,
  forEach,
  whileLoop,
  repeatUntil,
  repeat,
  sequence,
  parallel,
  tap,
  switchStep,
  retry,
  tryStep,
];
