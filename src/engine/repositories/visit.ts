import type { CommandRunner } from '../../spec/commands/runner.ts';
import type { Loop } from '../../spec/loop.ts';
import { inRepository, repositoryVariables } from '../../spec/repositories.ts';
import { EXIT } from '../../sys/errors.ts';
import type { Listed } from './list.ts';
import type { FromRepository, Lease, Outcome, Reports, Task, ToRepository } from './messages.ts';
import { REPOSITORY_COMMAND } from './messages.ts';

/** The most at once, however large `parallel` is. A number is measured while nothing else of the run is going. */
export const maxProcesses = ({ spec }: Loop): number => (spec.runtime.improve ? 1 : 16);

/** Grants a lease, and waits for its release. It gives what was spent, or undefined if the holder died with it. */
export type Hold = (value?: unknown) => Promise<number | undefined>;

export interface Host {
  lend?(lease: Lease, hold: Hold): Promise<unknown>;
  onNews?(news: FromRepository & { type: 'line' | 'warning' | 'idle' }): void;
}

/** Has a process of its own do a task in one repository. */
export function startVisit<Kind extends Task['kind']>(
  runner: CommandRunner,
  whole: Loop,
  { repository, login }: Listed,
  task: Task & { kind: Kind },
  { lend, onNews }: Host,
): { send(message: ToRepository): void; outcome: Promise<Outcome<Reports[Kind]>> } {
  const loop = inRepository(whole, repository);
  const releases = new Map<number, (spentUsd?: number) => void>();
  const lending = new Set<Promise<unknown>>();
  let outcome: Outcome<Reports[Kind]> | undefined;

  function ask(id: number, lease: Lease): void {
    const released = new Promise<number | undefined>((resolve) => releases.set(id, resolve));
    const hold: Hold = async (value) => {
      if (!releases.has(id)) return 0;
      child.send({ type: 'granted', id, value });
      return released;
    };
    const lent: Promise<unknown> | undefined = lend?.(lease, hold).finally(() => lent && lending.delete(lent));
    if (lent) lending.add(lent);
  }

  function release(id: number, spentUsd?: number): void {
    releases.get(id)?.(spentUsd);
    releases.delete(id);
  }

  const env = { ...login, ...repositoryVariables(loop) };
  const child = runner.fork<ToRepository, FromRepository>([REPOSITORY_COMMAND], env, (message) => {
    if (message.type === 'ask') ask(message.id, message.lease);
    else if (message.type === 'release') release(message.id, message.spentUsd);
    else if (message.type === 'ended') outcome = message.outcome as typeof outcome;
    else onNews?.(message);
  });
  child.send({ type: 'start', loop, task });
  return {
    send: child.send,
    outcome: child.ended.then(async (how) => {
      for (const id of releases.keys()) release(id);
      await Promise.all(lending);
      return outcome ?? { failure: { exit: EXIT.failed, reason: runner.secrets.mask(`Its process ${how}`) } };
    }),
  };
}
