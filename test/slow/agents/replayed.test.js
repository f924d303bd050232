import { describe, expect, test } from 'vitest';
import { askIn, outcomes, runIn, total, VERDICT_SCHEMA } from '../../support/agent-harness.js';
import { claudeReply, fakeCli, printing, recording, scriptedClaude } from '../../support/fake-agent.js';
import { findingsLoop } from '../../support/findings.js';
import { createProject } from '../../support/project.js';

const ONE_ROUND = ['--max-rounds', '1'];
const NOON_IN_2100 = Date.UTC(2100, 0, 1, 12);

function loopWith(runtime, files = { 'todo/a': '' }) {
  const project = createProject(files);
  project.writeSpec({ runtime });
  return project;
}

async function replyTo(name, script, request = {}) {
  const project = createProject();
  project.env.TZ = 'UTC';
  fakeCli(project, name, script);
  return (await askIn(project, { name }, [{ prompt: 'Go', access: 'write', ...request }]))[0];
}

describe('errors', () => {
  test('words in a reply decide nothing', async () => {
    const project = loopWith({ agent: 'claude' });
    scriptedClaude(project, '', { text: 'See ratelimit.ts:429. 401: invalid API key. Usage limit, try again in 5h.' });
    const { attempts } = await runIn(project, ONE_ROUND);
    expect(outcomes(attempts)).toEqual(['finished']);
    expect(attempts[0].retry_at).toBeUndefined();
    expect(project.ledger()).toMatchObject([{ outcome: 'failed', symptom: 'still present' }]);
  });

  test.each([
    ['a failed login with exit 0', 'pi', printing(recording('pi-401')), 'mock 401'],
    ['a rejected flag', 'codex', 'echo "unexpected argument --full-auto" >&2; exit 2', 'unexpected argument'],
    ['a refusal to nest', 'claude', 'echo "Cannot be launched inside another session"; exit 1', 'inside another'],
    ['an unknown model', 'claude', `${printing(recording('claude-404'))}\nexit 1`, 'cannot work as it is set up'],
    ['an unknown model', 'codex', `${printing(recording('codex-404'))}\nexit 1`, 'mock 404'],
  ])('%s stops the run once (%s)', async (_, agent, script, words) => {
    const project = loopWith({ agent }, { 'todo/a': '', 'todo/b': '' });
    fakeCli(project, agent, script);
    const { exitCode, all, attempts } = await runIn(project);
    expect(exitCode).toBe(3);
    expect(all).toContain(words);
    expect(outcomes(attempts)).toEqual(['infra']);
    expect(outcomes(project.ledger())).not.toContain('failed');
  });

  const codexFails = (message) => `${printing([{ type: 'turn.failed', error: { message } }])}\nexit 1`;
  const THREE = { 'todo/a': '', 'todo/b': '', 'todo/c': '' };

  test.each([
    ['Your workspace is out of credits. Add credits to continue.', ['infra']],
    ['Something new went wrong', ['infra', 'infra']],
  ])('"%s" on every target stops the run, with nothing charged', async (message, expected) => {
    const project = loopWith({ agent: 'codex' }, THREE);
    fakeCli(project, 'codex', codexFails(message));
    const { exitCode, all, attempts } = await runIn(project);
    expect([exitCode, outcomes(attempts)]).toEqual([3, expected]);
    expect(all).toContain(message);
    expect(outcomes(project.ledger())).not.toContain('failed');
  });

  test('an unrecognised error that stays with one target is charged from its second time', async () => {
    const project = loopWith({ agent: 'codex', backoff: '1ms' }, { 'todo/a': '', 'todo/b': '' });
    const fails = `if [ "$LOOP_TARGET_ID" = a ]; then\n${codexFails('Something new')}\nfi`;
    fakeCli(project, 'codex', `${fails}\nrm todo/b\n${printing([{ type: 'turn.completed' }])}`);
    const { attempts } = await runIn(project, ['--max-rounds', '2']);
    expect(outcomes(attempts)).toEqual(['infra', 'finished', 'failed']);
  });

  test('a missing CLI is named, with how to install it, before anything is written', async () => {
    const project = loopWith({ agent: 'codex' });
    const { exitCode, stderr } = await project.cli(['run'], { env: { PATH: project.home } });
    expect(exitCode).toBe(3);
    expect(stderr).toContain('npm install -g @openai/codex');
    expect(project.exists('.loop')).toBe(false);
  });

  test('a quota waits for its reset', async () => {
    const codex = await replyTo('codex', printing(recording('codex-quota')));
    expect(codex.result).toMatchObject({ outcome: 'infra', retry_at: NOON_IN_2100 + 60_000 });
    const limit = { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: NOON_IN_2100 / 1000 } };
    const retry = { type: 'system', subtype: 'api_retry', error_status: 429, error: 'rate_limit' };
    const claude = await replyTo('claude', `${printing([limit, retry])}\nsleep 600`);
    expect(claude.result).toMatchObject({ outcome: 'infra', retry_at: NOON_IN_2100 });
  });

  test('an outage that the CLI gets over is forgotten, and one that it does not is infra', async () => {
    const events = recording('claude-529');
    const { result } = await replyTo('claude', printing(events));
    expect(result).toMatchObject({ outcome: 'infra', retry_at: expect.any(Number) });
    expect(result.halt).toBeUndefined();
    const recovered = await replyTo('claude', printing([...events.slice(0, 2), ...claudeReply()]));
    expect(recovered.result).toEqual({ outcome: 'finished' });
  });

  test.each([
    ['claude', '2s', printing(recording('claude-529').slice(0, 2))],
    ['opencode', '6s', ''],
  ])('time that runs out while %s waits for its provider is not charged', async (agent, timeout, script) => {
    const project = loopWith({ agent, timeout, backoff: '1ms' });
    fakeCli(project, agent, `rm todo/a\n${script}\nsleep 600`);
    expect(outcomes((await runIn(project)).attempts)).toEqual(['infra']);
  });

  test('a refused command is a note that says how to allow it', async () => {
    const { result } = await replyTo('opencode', printing(recording('opencode-refused')));
    expect(result).toMatchObject({ outcome: 'finished', reason: expect.stringMatching(/`touch x`.*runtime\.allow/) });
  });
});

describe('limits', () => {
  const firstTurn = () => {
    const events = recording('pi-ok');
    return printing(events.slice(0, events.findIndex(({ type }) => type === 'turn_end') + 1));
  };

  test('an attempt that times out still counts what it spent', async () => {
    const project = loopWith({ agent: 'pi', timeout: '2s' });
    fakeCli(project, 'pi', `${firstTurn()}\nsleep 600`);
    const { attempts, spent } = await runIn(project, ONE_ROUND);
    expect(attempts).toMatchObject([{ outcome: 'failed', symptom: 'timeout' }]);
    expect(total(spent, 'cost_usd')).toBeCloseTo(0.0008, 6);
  });

  test("the run's budget interrupts an attempt, and the agent's own fails it", async () => {
    const whole = loopWith({ agent: { name: 'pi', budget_usd: 5 }, budget_usd: 0.0005 });
    const own = loopWith({ agent: { name: 'pi', budget_usd: 0.0005 }, budget_usd: 5 });
    for (const project of [whole, own]) fakeCli(project, 'pi', `${firstTurn()}\nsleep 600`);
    expect(await runIn(whole)).toMatchObject({ exitCode: 4, attempts: [{ outcome: 'interrupted' }] });
    expect((await runIn(own, ONE_ROUND)).attempts).toMatchObject([
      { outcome: 'failed', symptom: 'budget_usd reached' },
    ]);
  });

  test('an overlong line is dropped, and the rest is read', async () => {
    const script = `head -c 20000000 /dev/zero | tr '\\0' x; echo\n${printing(claudeReply())}`;
    expect(await replyTo('claude', script)).toMatchObject({ result: { outcome: 'finished' }, text: 'Done.' });
  });
});

describe('prompts and replies', () => {
  test('the prompt holds the instructions, the goal, the record as data and the last failure', async () => {
    const project = loopWith({ agent: { name: 'claude', prompt: 'Be {{brief}} & $(kind).' } }, { 'todo/```x': '' });
    const report = `echo '{"outcome": "failed", "symptom": "too heavy"}' > "$LOOP_RESULT_FILE"`;
    scriptedClaude(project, `echo "$prompt" > prompt.txt; ${report}`);
    await runIn(project, ['--max-rounds', '2']);
    const prompt = project.read('prompt.txt');
    expect(prompt).toContain('Be {{brief}} & $(kind).');
    expect(prompt).toContain('The to-do folder is empty.');
    expect(prompt).toMatch(/````json\n{\n {2}"id": "```x"/);
    expect(prompt).toMatch(/# Evidence and earlier attempts.*too heavy/s);
    expect(prompt).not.toMatch(/ledger|trail/);
  });

  test("a batch's prompt lists each target with its findings, and the first rung's output once", async () => {
    const workers = [
      { worker: 'echo No fix is known', batch: 'all' },
      { agent: 'claude', batch: 2 },
    ];
    const project = await findingsLoop({ a: 'bad:x bad:y', b: 'bad:z' }, { workers });
    scriptedClaude(project, 'echo "$prompt" >~/prompt; sed -i /^bad/d src/*');
    expect((await project.run()).exitCode).toBe(0);
    const listed = project
      .notes('prompt')
      .filter((line) => line.startsWith('{"id"'))
      .map((line) => JSON.parse(line));
    expect(project.notes('prompt').filter((line) => line === 'No fix is known')).toHaveLength(1);
    expect(listed).toMatchObject([
      {
        id: 'src/a',
        record: {
          findings: [
            { line: 2, rule: 'x' },
            { line: 3, rule: 'y' },
          ],
        },
      },
      { id: 'src/b', record: { findings: [{ line: 2, rule: 'z' }] } },
    ]);
  });

  test('a diagnosis is cut to 16 KB, between characters', async () => {
    const project = loopWith({ agent: 'claude' });
    await project.sh('git init -q; git add .; git commit -qm start');
    scriptedClaude(project, '', { text: 'é'.repeat(20_000) });
    const [{ findings }] = (await runIn(project, ['--diagnose'])).attempts;
    expect(findings).toBe(`${'é'.repeat(7998)}…`);
  });

  test.each([
    ['Here:\n```json\n{"verdict": "fine"}\n```', { result: { outcome: 'finished' }, data: { verdict: 'fine' } }],
    ['{"verdict": 7}', { result: { outcome: 'failed', reason: expect.stringContaining('verdict must be string') } }],
    ['All fine!', { result: { outcome: 'failed', symptom: 'invalid reply' } }],
  ])('the reply %j is checked against its schema', async (text, expected) => {
    const script = printing(claudeReply({ text }));
    expect(await replyTo('claude', script, { replySchema: VERDICT_SCHEMA })).toMatchObject(expected);
  });
});
