import { MAX_AT_ONCE } from '../iterate.ts';
import { builtInKind, stepList } from '../kind.ts';
import { success, waitForAll } from '../result.ts';
import { Scope } from '../scope.ts';

export const parallel = builtInKind({
  name: 'parallel',
  fields: { parallel: stepList.max(MAX_AT_ONCE, `has more than ${MAX_AT_ONCE} steps.`) },
  example: { parallel: [{ run: 'npm run lint' }, { run: 'npm test' }] },
  describe: (step, list) => ['Do these at the same time.', list(step.parallel)],
  compile(step, compiler) {
    const branches = compiler.branches(['parallel'], step.parallel);
    return async (context) => {
      const origin = new Scope(context.scope);
      const runs = branches.map((run) => ({ run, scope: new Scope(origin) }));
      const results = await waitForAll(runs.map(({ run, scope }) => run(context.with({ scope }))));
      for (const { scope } of runs) context.scope.adopt(scope, origin);
      const values = results.map(({ value }) => value);
      return { ...(results.find(({ ok }) => !ok) ?? success(values)), value: values, conversation: undefined };
    };
  },
});
