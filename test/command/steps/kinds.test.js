import { describe, expect, it } from 'vitest';
import { report } from '../../support/loops.js';
import { caught, fail, runSteps, say, stepsLoop } from '../../support/steps.js';

const when = (condition, ...steps) => ({ switch: { cases: [{ if: condition, do: steps }] } });

describe('run', () => {
  it('gives stdout as text, JSON or lines', async () => {
    const { out, status } = await runSteps([
      { run: String.raw`echo noise >&2; printf '\xef\xbb\xbf a\t\r\n\n'`, save: 'text' },
      { run: `echo '{"id": 9007199254740993}'`, parse: 'json', save: 'json' },
      { run: String.raw`printf 'a\r\n\r\nb c\n'`, parse: 'lines', save: 'lines' },
      say('<$LOOP_VAR_TEXT> $LOOP_VAR_JSON $LOOP_VAR_LINES $LOOP_TARGET_ID'),
      caught({ run: 'echo nope', parse: 'json' }),
      caught({ run: 'sleep 60', timeout: '50ms' }),
    ]);
    expect(out).toEqual([
      '< a\t> {"id":9007199254740993} ["a","b c"] a',
      expect.stringMatching(/JSON: nope$/),
      'timeout',
    ]);
    expect(status).toBe('resolved');
  });

  it('hands a value past 100 KiB over whole, in a file', async () => {
    const { out } = await runSteps([
      { run: 'printf %0300000d 0', save: 'big' },
      say('$(( $(wc -c <"$LOOP_VAR_BIG_FILE") )) <$LOOP_VAR_BIG>'),
    ]);
    expect(out).toEqual(['300000 <>']);
  });

  it('fails a command that would find such a value empty, and gives a small one in a file if asked', async () => {
    const { out } = await runSteps([
      { run: 'printf %0300000d 0', save: 'big' },
      { run: 'echo small', save: 'small' },
      caught(say('$LOOP_VAR_BIG')),
      say('$(cat "$LOOP_VAR_SMALL_FILE")'),
    ]);
    expect(out).toEqual(['LOOP_VAR_BIG is past 100 KiB, so read the file that LOOP_VAR_BIG_FILE names', 'small']);
  });

  it.each([
    ['a condition', (step) => [step, when('last.value.startsWith("first")', say('whole'))]],
    [
      'a saved loop',
      (step) => [
        { repeat: { count: 1, do: [step] }, save: 'all' },
        when('vars.all[0].startsWith("first")', say('whole')),
      ],
    ],
  ])('gives %s all of a long output', async (_, stepsAround) => {
    expect((await runSteps(stepsAround({ run: 'printf first%070000d 0' }))).out).toEqual(['whole']);
  });

  it('ends the attempt at a failure, whose last line is the symptom', async () => {
    const result = await runSteps([say('before'), fail('the gate is red'), say('after')]);
    expect(result).toMatchObject({ out: ['before'], status: 'open', symptom: 'the gate is red' });
  });

  it('keeps hostile text as text in commands, conditions and templates', async () => {
    const hostile = `$(touch hacked) \`touch hacked\` '"; touch hacked # {{target.id}} <b>&amp; \\ *`;
    const steps = [
      { run: 'cat hostile', save: 'text' },
      { for_each: { in: { expr: '[vars.text]' }, do: [when('vars.item == vars.text', say('$LOOP_VAR_ITEM'))] } },
      caught({ run: 'cat hostile; exit 1' }),
      { blocked: '{{vars.text}}' },
    ];
    const project = stepsLoop(steps, { hostile });
    expect((await project.attempt()).out).toEqual([hostile, hostile]);
    expect(project.ledger().at(-1)).toMatchObject({ outcome: 'blocked', reason: hostile });
    expect(project.exists('hacked')).toBe(false);
  });
});

describe('conditions and templates', () => {
  it('take JSON as it comes: mixed numbers, and keys that JavaScript treats specially', async () => {
    const project = stepsLoop([
      { run: `echo '{"n": 7, "share": 80.5, "constructor": "x", "list": [{"a": 1}]}'`, parse: 'json', save: 'data' },
      when('vars.data.n % 2 == 1 && vars.data.share + 1 == 81.5 && vars.data.n / 2.0 == 3.5', say('numbers')),
      { for_each: { in: { expr: '[vars.data]' }, do: [when('vars.item.constructor == "x"', say('keys'))] } },
      caught(when('vars.data.missing', say('never'))),
      caught(when('vars.data.n', say('never'))),
      { blocked: '{{#each vars.data.list}}{{a}} of {{target.id}}: {{this}}{{/each}}{{vars.data.toString}} \\{{x}}' },
    ]);
    const { out, stderr } = await project.attempt();
    expect(out).toEqual(['numbers', 'keys', 'No such key: missing, in: vars.data.missing', 'vars.data.n is 7.']);
    expect(project.ledger().at(-1).reason).toBe('1 of a: {"a":1} {{x}}');
    expect(stderr).not.toContain('Handlebars');
  });
});

describe('check', () => {
  it('needs exit 0 and its assertion', async () => {
    const coverage = (assert) => ({ check: { run: `echo '{"percent": 79}'`, parse: 'json', assert } });
    const { out, symptom } = await runSteps([
      { ...coverage('output.percent > 70'), save: 'coverage' },
      say('$LOOP_VAR_COVERAGE'),
      caught({ check: 'echo short form; false' }),
      caught({ check: { run: 'echo fine; false', assert: 'output == "fine"' } }),
      coverage('output.percent >= 80'),
    ]);
    expect(out).toEqual(['{"percent":79}', 'short form', 'fine']);
    expect(symptom).toBe('assertion failed: output.percent >= 80');
  });

  it('with paths, runs only for changed files that match', async () => {
    const project = stepsLoop([
      { run: 'touch new.js new.md' },
      { check: { ...say('$LOOP_CHANGED_FILES'), paths: '*.js' } },
      { check: { run: 'false', paths: ['*.py'] } },
    ]);
    await project.sh('git init -q && git add -A && git commit -qm start');
    expect(await project.attempt()).toMatchObject({ out: ['new.js'], status: 'resolved' });
  });
});

describe('what ends the whole attempt', () => {
  it.each([
    ['blocked', { blocked: 'Ask about {{target.id}}.' }],
    ['waiting', { run: report({ outcome: 'waiting' }) }],
  ])('%s passes retry and catch, and runs finally', async (status, step) => {
    const guarded = {
      do: [{ retry: { max: 3, do: [say('try'), step] } }],
      catch: [say('catch')],
      finally: [say('end')],
    };
    expect(await runSteps([{ try: guarded }, say('after')])).toMatchObject({ status, out: ['try', 'end'] });
  });

  it('takes exit 75 for an outage', async () => {
    const project = stepsLoop([caught({ run: 'test -e seen || { touch seen; exit 75; }' })]);
    expect((await project.attempt()).out).toEqual(['no failure']);
    expect(project.outcomes('a')).toEqual(['infra', 'resolved']);
  });
});

describe('control', () => {
  it('sequence gives its last value, and tap keeps the one before it', async () => {
    const { out } = await runSteps([
      { sequence: [{ run: 'echo one', save: 'inner' }, { run: 'echo two' }] },
      { tap: [say('aside'), { run: 'echo three' }], save: 'kept' },
      say('$LOOP_VAR_INNER $LOOP_VAR_KEPT'),
      caught({ tap: [fail('tap failed')] }),
      caught({ sequence: [{ run: 'sleep 60' }, say('never')], timeout: '50ms' }),
    ]);
    expect(out).toEqual(['aside', 'one two', 'tap failed', 'timeout']);
  });

  it('parallel runs its branches at once, keeps their order, and waits for all even if one fails', async () => {
    const after = (file, command) => ({
      run: `until test -e ${file}; do sleep 0.01; done; ${command}`,
      timeout: '20s',
    });
    const { out } = await runSteps([
      { parallel: [after('second', 'echo 1'), { run: 'echo 2; touch second', save: 'two' }], save: 'both' },
      say('$LOOP_VAR_BOTH $LOOP_VAR_TWO'),
      caught({ parallel: [{ run: 'touch failed; echo red; false' }, after('failed', 'sleep 0.1; echo slow >>out')] }),
    ]);
    expect(out).toEqual(['["1","2"] 2', 'slow', 'red']);
  });

  it('switch takes the first case that holds, else its else, else nothing', async () => {
    const cases = [
      { if: 'vars.item > 1', do: [say('big')] },
      { if: 'vars.item > 0', do: [say('small')] },
    ];
    const { out } = await runSteps([
      { for_each: { in: [2, 1, 0], do: [{ switch: { cases, else: [say('none')] } }] } },
      { run: 'echo kept' },
      { ...when('!last.ok', say('never')), save: 'value' },
      say('$LOOP_VAR_VALUE'),
    ]);
    expect(out).toEqual(['big', 'small', 'none', 'kept']);
  });

  it('retry shows each try the failure before it, and ends with the last', async () => {
    const tries = (max) => ({
      retry: {
        max,
        do: [say('$LOOP_ITERATION <$LOOP_PREVIOUS>'), { run: 'echo "red $LOOP_ITERATION"; ((LOOP_ITERATION == 3))' }],
      },
    });
    const { out, symptom } = await runSteps([tries(9), tries(2)]);
    expect(out).toEqual(['1 <>', '2 <red 1>', '3 <red 2>', '1 <>', '2 <red 1>']);
    expect(symptom).toBe('red 2');
  });

  it('retry waits only between tries', async () => {
    const { out } = await runSteps([
      { retry: { max: 2, backoff: '1h', do: [say('passes')] } },
      caught({ retry: { max: 1, backoff: '1h', do: [fail('only try')] } }),
      caught({ retry: { max: 2, backoff: '1h', do: [fail('red')] }, timeout: '300ms' }),
    ]);
    expect(out).toEqual(['passes', 'only try', 'timeout']);
  });

  it('try takes the result of catch, and only a failure from finally', async () => {
    const { out } = await runSteps([
      {
        try: { do: [fail('red')], catch: [{ run: 'echo "had $LOOP_PREVIOUS"' }], finally: [say('end')] },
        save: 'value',
      },
      say('$LOOP_VAR_VALUE'),
      caught({ try: { do: [fail('first')], finally: [fail('second')] } }),
      caught({ try: { do: [{ run: 'true' }], catch: [say('never')], finally: [fail('clean-up')] } }),
      caught({ try: { do: [fail('first')], catch: [fail('rescue')] } }),
    ]);
    expect(out).toEqual(['end', 'had red', 'first', 'clean-up', 'rescue']);
  });

  it('on_fail jumps back or forward, with the failure', async () => {
    const { out, status } = await runSteps([
      { id: 'fix', ...say('fix <$LOOP_PREVIOUS>') },
      { run: 'test -e seen || { touch seen; echo red; false; }', on_fail: 'fix' },
      { ...fail('again'), on_fail: 'end' },
      say('skipped'),
      { id: 'end', ...say('end <$LOOP_PREVIOUS>') },
    ]);
    expect(out).toEqual(['fix <>', 'fix <red>', 'end <again>']);
    expect(status).toBe('resolved');
  });

  it('on_fail gives up after 1,000 jumps', async () => {
    const { symptom } = await runSteps([{ id: 'again', ...when('target.missing', say('never')), on_fail: 'again' }]);
    expect(symptom).toBe('again still fails after 1,000 jumps');
  });
});
