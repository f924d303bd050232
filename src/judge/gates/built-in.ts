import { hasFormat } from '../../spec/formats.ts';
import { guardsOf } from '../../spec/guards.ts';
import { hasCommand } from '../../spec/runtime.ts';
import type { Spec } from '../../spec/schema.ts';
import { checkGate } from './checks.ts';
import { discoveryGate } from './discovery.ts';
import { guardGates, protectGate, reviewGate } from './files.ts';
import type { Gate } from './gate.ts';
import { hooksGate } from './hooks.ts';
import { clockGate, describeGain } from './numbers.ts';
import { settingsGate } from './settings.ts';
import { testsGate } from './tests.ts';
import { verifyGate } from './verify.ts';

/** The gates that a spec sets, cheapest first. */
export function gatesOf({ runtime, local_proxy_command: tests, ...spec }: Spec): Gate[] {
  const guards = guardsOf(runtime);
  return [
    protectGate(runtime.protect),
    settingsGate(runtime.may_edit),
    runtime.improve && clockGate,
    ...guardGates(guards, hasFormat(spec)),
    ...guards.flatMap((guard) => (guard.name === 'review' ? reviewGate(guard.review) : [])),
    ...runtime.checks.filter(hasCommand).map(checkGate),
    runtime.verify !== undefined && verifyGate(runtime.verify),
    runtime.done_when === 'gone' && {
      ...discoveryGate(hasFormat(spec)),
      ...(runtime.improve && { describe: describeGain }),
    },
    runtime.land?.hooks && hooksGate,
    tests !== undefined && testsGate(tests),
  ].flatMap((gate) => gate || []);
}

/** A scratch worker's discovery and tests run elsewhere, and the files that set those up may be just what needs mending. */
export const judgesPushes = ({ scope, id }: Gate): boolean => scope === 'change' && id !== 'settings';
