import type { CommandRunner } from '../../spec/commands/runner.ts';
import type { Loop } from '../../spec/loop.ts';
import { Git } from '../../sys/git/git.ts';
import type { Confinement } from '../../sys/processes/environment.ts';
import type { Mount } from '../../workspace/sandbox.ts';
import { bubblewrap, useSandbox } from '../../workspace/sandbox.ts';

/** With `runtime.sandbox`: a confinement under which the project, its repository and the ledger cannot be written to. */
export async function readOnlyProject(
  runner: CommandRunner,
  { root, spec }: Loop,
  ledgerPath: string,
  warn: (message: string) => void,
): Promise<Confinement | undefined> {
  if (!(await useSandbox(spec.runtime.sandbox, runner, warn))) return undefined;
  const { stdout, failure } = await new Git(runner, { cwd: root }).try(
    'rev-parse',
    '--path-format=absolute',
    '--show-toplevel',
    '--git-common-dir',
  );
  const paths = [root, ...(failure ? [] : stdout.split('\n')), ledgerPath];
  const wrapper = bubblewrap([
    ...paths.map((path): Mount => ({ path, access: 'read' })),
    { path: runner.temp.folder, access: 'write' },
  ]);
  return { variables: () => ({}), wrapper };
}
