import type { Branch } from '../../deliver/destination.ts';
import { targetsOf } from '../../spec/commands/attempt-files.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import type { Loop } from '../../spec/loop.ts';
import type { Target } from '../../state/target.ts';
import type { Revision } from '../../sys/git/repository.ts';
import type { Attempt } from '../../work/attempt.ts';
import type { Judges } from '../judges.ts';
import type { Stack } from '../stack.ts';
import { targetsIn } from '../stack.ts';
import { checksGate } from './checks.ts';
import { DiscoveryGate } from './discovery.ts';
import { filesGate } from './files.ts';
import type { Gate } from './gate.ts';
import { testsGate } from './tests.ts';
import { VerifyGate } from './verify.ts';

export type GateName = 'files' | 'checks' | 'verify' | 'discovery' | 'hooks' | 'local_proxy';

/** The targets of changes that cannot land unless they remove them. For these, `verify` need not wait for the costlier discovery. */
function sureToGo({ layers }: Stack): Target[] {
  return layers.flatMap(({ submission: { attempt } }) =>
    targetsOf(attempt).length > 1 || attempt.target.findings ? [] : attempt.target,
  );
}

/** The gates, cheapest first. There is no `discovery` with `done_when: verified`. */
function gatesFor(
  { clean, proxy, hooks, author }: Judges,
  branch: Branch,
  discovery: DiscoveryGate | undefined,
  context: CommandContext,
  signal: AbortSignal,
): { name: GateName; gate: Gate }[] {
  const { spec } = clean.workspace.current.loop;
  const verify = spec.runtime.verify === undefined ? undefined : new VerifyGate(clean, spec.runtime.verify, signal);
  const gates: [GateName, Gate | undefined][] = [
    ['files', filesGate(clean)],
    ['checks', checksGate(clean, signal)],
    ['verify', verify?.of(discovery ? sureToGo : ({ parts }) => targetsIn(parts))],
    ['discovery', discovery?.judge],
    ['verify', discovery && verify?.of((stack) => discovery.removed(stack))],
    [
      'hooks',
      hooks?.gate(async (layer, stack) => author.messageFor(layer, await discovery?.outcomeOf(stack), branch), signal),
    ],
    ['local_proxy', testsGate(proxy, spec.local_proxy_command, context, signal)],
  ];
  return gates.flatMap(([name, gate]) => (gate ? { name, gate } : []));
}

/** The gates for changes on one tip. They remember their answers. */
export interface Gates {
  tip: Revision;
  loop: Loop;
  discovery?: DiscoveryGate;
  inOrder: { name: GateName; gate: Gate }[];
}

/** `earlier` are used again if they still apply, so that nothing is tested twice. */
export async function openGates(
  judges: Judges,
  branch: Branch,
  tip: Revision,
  { signal, round, writeMode, stateFile }: Attempt,
  earlier?: Gates,
): Promise<Gates> {
  const { clean, listings } = judges;
  const { loop } = clean.workspace.current;
  if (earlier?.tip.commit === tip.commit && earlier.loop === loop) return earlier;
  const context = { round, writeMode, stateFile };
  const before = branch.repair?.base ?? tip;
  const discovery =
    loop.spec.runtime.done_when === 'gone'
      ? new DiscoveryGate(clean, before, await listings.at(branch.name, before, context, signal), context, signal)
      : undefined;
  return { tip, loop, discovery, inOrder: gatesFor(judges, branch, discovery, context, signal) };
}
