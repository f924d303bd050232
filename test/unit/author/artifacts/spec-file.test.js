import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { renderSpecFile } from '../../../../src/author/artifacts/spec-file.ts';

const PIECES = ['no', 'on', '1:30', '2026-01-02', '0o7', '1_0', '~', '=', '<<', '#', ': ', '- ', '"', "'", '\\', 'a'];
const SPACES = [' ', '\t', '\n', '\r', '\u0085', '\u2028', '\uFEFF'];

test('any text reads back as typed, under YAML 1.1 and 1.2', () => {
  const text = fc.string({ unit: fc.constantFrom(...PIECES, ...SPACES), maxLength: 5 });
  const readsBack = (goal) => {
    const answers = { goal, success_criteria: [goal] };
    for (const version of ['1.1', '1.2']) expect(parse(renderSpecFile(answers), { version })).toEqual(answers);
  };
  fc.assert(fc.property(text, readsBack), { seed: 1, numRuns: 400 });
});

test('the order in which keys were typed makes no difference', () => {
  const [name, command] = ['Log', 'cat log'];
  expect(renderSpecFile({ evidence_sources: [{ command, name }] })).toBe(
    renderSpecFile({ evidence_sources: [{ name, command }] }),
  );
});
