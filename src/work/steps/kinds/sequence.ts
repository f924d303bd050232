import { stepKind, stepList } from '../kind.ts';

export const sequence = stepKind({
  name: 'sequence',
  fields: { sequence: stepList },
  example: { sequence: [{ run: 'npm ci' }, { run: 'npm test' }] },
  compile: (step, compiler) => compiler.steps(['sequence'], step.sequence),
});
