import { builtInKind, stepList } from '../kind.ts';

export const sequence = builtInKind({
  name: 'sequence',
  fields: { sequence: stepList },
  example: { sequence: [{ run: 'npm ci' }, { run: 'npm test' }] },
  describe: (step, list) => ['Do these in order.', list(step.sequence)],
  compile: (step, compiler) => compiler.steps(['sequence'], step.sequence),
});
