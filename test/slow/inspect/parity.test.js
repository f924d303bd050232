import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inspectWithAll, loopWith } from '../../support/inspectors.js';

// Values are JSON text, so that spellings such as 1.0 survive. ROOT stands for the project's folder.
const id = fc.constantFrom('1', '1.0', '"1"', '2.5', 'true', '"a:b"', '"a\\\\"', '"é😀"', '"ROOT/a:b"', '"__proto__"');
const part = fc.constantFrom('"b"', '":b"', '0');
const rarely = (rare, usual) => fc.oneof({ arbitrary: rare, weight: 1 }, { arbitrary: usual, weight: 12 });
const list = (items) => `[${items.join()}]`;

const record = fc.tuple(id, part, fc.nat(9)).map(([a, b, n]) => `{"id":${a},"at":{"parts":[${b}]},"n":${n}}`);
const shapes = [
  list,
  (records) => records.join('\r\n'),
  (records) => list(records.map((each) => list([each]))),
  (records) => `{"total":${records.length},"items":${list(records)}}`,
];
const page = fc.tuple(fc.constantFrom(...shapes), fc.array(record, { maxLength: 8 })).map(([shape, all]) => shape(all));
const badPage = fc.constantFrom('[{"id":', '{"error":"down","items":[]}', '[{"id":""}]', '[[[]]]', '7', 'oops');
const output = fc.array(rarely(badPage, page), { minLength: 1, maxLength: 3 }).map((pages) => pages.join('\n'));

const outcome = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom('"failed"', '"FAILED"', 'null', '"relapsed"') },
  {
    weight: 1,
    arbitrary: fc.constantFrom(
      '"blocked"',
      '"Resolved"',
      '"resolved"',
      '"reset"',
      '"progressed"',
      '"escalated"',
      '"tried"',
      '"infra"',
      '"held"',
      '"approved"',
      '"rejected"',
      '"unanswered"',
      'false',
    ),
  },
);
const symptom = fc.constantFrom('"x"', '"y"', '"came back"', 'null', 'false', '1', '"1"', '["x"]');
const row = fc
  .tuple(fc.constantFrom('target', 'target', 'id'), id, part, outcome, symptom)
  .map(([name, a, b, how, why]) => `{"${name}":${a},"at":{"parts":[${b}]},"outcome":${how},"symptom":${why}}`);
const badRow = fc.constantFrom(
  '',
  ' \r',
  '{"target":"1"',
  '[]',
  'null',
  '3',
  '{}',
  '\uFEFF{"target":1}',
  '{"target":1}{}',
);
const ledger = fc.array(rarely(badRow, row), { maxLength: 120, size: 'max' }).map((rows) => rows.join('\n'));

const rule = (threshold, ...group_by) => ({ fail_condition_rule: { threshold, group_by } });

test.for([
  ['one key', { target_identity_key: 'id', ...rule(2, 'target', 'symptom') }],
  ['a list of keys', { target_identity_key: ['id', 'at.parts.0'], ...rule(2, 'target') }],
  [
    'max_attempts',
    { target_identity_key: 'id', ...rule(3, 'id', 'outcome', 'at.parts'), runtime: { max_attempts: 2 } },
  ],
])('check and the driver agree on generated output and ledgers: %s', { timeout: 180_000 }, async ([name, answers]) => {
  const project = await loopWith({ target_discovery_command: 'cat out', ...answers });
  const seen = new Set();
  const agree = fc.asyncProperty(output, ledger, async (listed, rows) => {
    project.write('out', listed.replaceAll('ROOT', project.dir));
    project.write('.loop/todo/ledger.jsonl', rows.replaceAll('ROOT', project.dir));
    const results = await inspectWithAll(project, ['--target', '1']);
    const [check, ...drivers] = results.map(({ exitCode, report, stderr }) => ({
      exitCode,
      report,
      warnings: stderr.match(/^warning: .*/gm),
    }));
    for (const driver of drivers) expect(driver).toEqual(check);
    for (const { status } of check.report?.targets ?? []) seen.add(status);
  });
  await fc.assert(agree, { seed: name.length, numRuns: Number(process.env.PARITY_RUNS ?? 8), endOnFailure: true });
  expect([...seen]).toEqual(expect.arrayContaining(['open', 'stuck']));
});
