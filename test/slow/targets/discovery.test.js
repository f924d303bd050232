import { beforeAll, describe, expect, test } from 'vitest';
import { idsOf, inspectWithAll, loopWith } from '../../support/inspectors.js';
import { committedLoop } from '../../support/repository.js';

const byId = (command, key = 'id') => ({ target_discovery_command: command, target_identity_key: key });

async function expectIds(project, ids, options) {
  const results = await inspectWithAll(project, [], options);
  for (const { name, report, stderr } of results) expect(idsOf(report), `${name}: ${stderr}`).toEqual(ids);
  return results;
}

async function expectFailure(project, ...phrases) {
  for (const { name, exitCode, stdout, stderr } of await inspectWithAll(project)) {
    expect({ name, exitCode, stdout }).toEqual({ name, exitCode: 1, stdout: '' });
    for (const phrase of phrases) expect(stderr, name).toContain(phrase);
  }
}

describe('JSON output', () => {
  let project;
  beforeAll(async () => {
    project = await loopWith(byId('cat out'));
  });

  test.for([
    ['[{"id":1}][{"id":2}]', ['1', '2']],
    ['[[{"id":1}],[{"id":2}]]', ['1', '2']],
    ['{"total":2,"items":[{"id":1},{"id":2}]}', ['1', '2']],
    ['{"total":0,"items":[]}', []],
    ['{"ok":true,"error":null,"message":"","errorCount":1,"items":[{"id":1}]}', ['1']],
    ['{"id":1,"message":"a record","tags":[{"id":2}]}', ['1']],
    ['\uFEFF{"id":2}\r\n\r\n{"id":1}\r\n{"id":"2"}', ['2', '1']],
    ['[{"id":1.0},{"id":1},{"id":1e2},{"id":-0},{"id":1.50},{"id":false}]', ['1', '100', '0', '1.5', 'false']],
    ['', []],
  ])('%j lists %j', async ([output, ids]) => {
    project.write('out', output);
    await expectIds(project, ids);
  });

  test.for([
    ['[{"id":1},{"id"', 'not JSON'],
    ['Fetching...\n[{"id":1}]', 'not JSON'],
    ['{"message":"Bad credentials"}', 'Bad credentials'],
    ['{"message":"Bad credentials","details":[]}', 'Bad credentials'],
    ['{"errors":[]}', 'without a usable "id"'],
    ['{"success":false,"result":[]}', 'without a usable "id"'],
    ['{"id":null,"tags":[]}', 'without a usable "id"'],
    ['[{"id":1},{"tags":[]}]', 'without a usable "id"'],
    ['[{"id":1e-9}]', 'without a usable "id"'],
    ['null', 'without a usable "id"'],
  ])('%j is an error, not an empty list', async ([output, phrase]) => {
    project.write('out', output);
    await expectFailure(project, 'cat out', phrase);
  });

  test('ids past 2^53 stay apart, or a jq that would round them refuses', async () => {
    project.write('out', '[{"id":9007199254740992},{"id":9007199254740993}]');
    const rounds = (await project.sh('jq -n 9007199254740993')) !== '9007199254740993';
    for (const { name, exitCode, report, stderr } of await inspectWithAll(project)) {
      if (name === 'the driver' && rounds) expect([exitCode, stderr]).toEqual([1, expect.stringContaining('jq 1.7')]);
      else expect(idsOf(report), name).toEqual(['9007199254740992', '9007199254740993']);
    }
  });

  test('an absolute path under the root is made relative', async () => {
    const paths = [project.path('src/a.js'), 'src/a.js', `${project.dir}-other/b.js`];
    project.write('out', JSON.stringify(paths.map((id) => ({ id }))));
    await expectIds(project, paths.slice(1));
  });
});

test.for([
  ['a failure inside a pipeline', 'false | cat', ['false | cat', 'exited 1']],
  ['the second of two commands', [`echo '[{"id":1}]'`, 'echo boom >&2; exit 7'], ['exit 7', 'Its stderr:\n    boom']],
  ['grep that finds nothing', 'grep -rl TODO todo', ['ok_exit_codes: [0, 1]']],
  ['an allowed exit with only stderr', { run: 'echo no linter >&2; exit 1', ok_exit_codes: [0, 1] }, ['did not start']],
  ['a missing program', 'no-such-linter', ['installed and on PATH']],
  ['a select that finds no array', { run: `echo '{"data":null}'`, select: 'data.nodes' }, ['no array at "data.nodes"']],
  ['endless output', 'yes', ['256 MiB']],
])('%s fails the discovery', async ([, command, phrases]) => {
  await expectFailure(await loopWith(byId(command)), ...phrases);
});

test('more than a million records are refused', async () => {
  await expectFailure(
    await loopWith(byId(`awk 'BEGIN { for (n = 0; n <= 1000000; n++) print "a" }'`, 'line')),
    '1,000,000 records',
  );
});

test('commands merge in order, each with its own select, exit codes and limit', async () => {
  const pages = '[{"data":{"nodes":[{"a":{"b":"x:y"},"c":"z"}]}},{"data":{"nodes":[{"a":{"b":"x"},"c":"y:z"}]}}]';
  const commands = [
    { run: `echo '${pages}' # --limit 2`, select: 'data.nodes' },
    { run: 'exit 1', ok_exit_codes: [0, 1] },
    `echo '{"a.b":"x","c":"y:z"} {"a":{"b":1},"c":2}' # --limit 3`,
  ];
  const results = await expectIds(await loopWith(byId(commands, ['a.b', 'c'])), ['x\\:y:z', 'x:y\\:z', '1:2']);
  for (const { report, stderr } of results) {
    expect(report.discovered).toBe(4);
    expect(stderr.match(/exactly its limit of \d/g)).toEqual(['exactly its limit of 2']);
  }
});

test('with the key "line", each line that is not blank is a target, and nothing is sniffed', async () => {
  const project = await loopWith(byId('cat out', 'line'), { out: '\uFEFFa b\r\n \t\r\n\n{"id":1}\n\uFEFF é\ra b' });
  await expectIds(project, ['a b', '{"id":1}', ' é']);
});

test("the caller's terminal settings and an outer loop's target do not reach discovery", async () => {
  const project = await loopWith(byId('cat; echo "${FORCE_COLOR-}${LOOP_TARGET_ID-}$NO_COLOR $PAGER $TERM"', 'line'));
  const env = { FORCE_COLOR: '1', LOOP_TARGET_ID: 'outer', PAGER: 'less', TERM: 'xterm' };
  await expectIds(project, ['1 cat dumb'], { env, input: 'stdin is closed\n' });
});

test('in check and run, a discovery fails if it changes tracked files, which are named and put back', async () => {
  const files = { clean: 'a', edited: 'a', rewritten: 'a', restored: 'a' };
  const discovery = 'echo x | tee -a clean edited >untracked; printf b >rewritten; printf a >restored';
  const project = await committedLoop(
    [],
    { isolation: 'none', worker: 'true' },
    { files, fields: byId(discovery, 'line') },
  );
  for (const command of ['check', 'run']) {
    for (const name of ['edited', 'rewritten', 'restored']) project.write(name, 'b');
    const { exitCode, all } = await project.cli([command]);
    expect(exitCode).toBe(1);
    expect(all).toContain('3 tracked files changed while discovery ran: clean, edited, restored.');
    expect(await project.sh('cat clean edited rewritten restored')).toBe('abbb');
  }
});
