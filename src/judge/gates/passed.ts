import { filesFor } from '../../spec/commands/on-files.ts';
import type { Judges } from '../judges.ts';
import type { Stack } from '../stack.ts';

/** The names of the gates that have vouched for a stack. One that was waived, or had no file to look at, has not. */
export function gatesPassed({ clean: { workspace }, proxy, hooks }: Judges, { top, layers }: Stack): string[] {
  const { runtime, local_proxy_command: tests } = workspace.current.loop.spec;
  const waived = layers.flatMap(({ submission }) => submission.attempt.waived);
  const changed = layers.flatMap(({ files }) => files.map(({ path }) => workspace.fromRoot(path)));
  const named = [...(runtime.guards ?? []), ...runtime.checks.filter((check) => filesFor(check, changed).length > 0)];
  return [
    runtime.protect.length > 0 && 'protect',
    ...named.map(({ name }) => !waived.includes(name) && name),
    runtime.done_when === 'gone' && 'discovery',
    runtime.verify && 'verify',
    hooks && 'hooks',
    tests && proxy.hasPassed(tests, top) && 'the tests',
  ].flatMap((name) => name || []);
}
