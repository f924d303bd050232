import { describe, expect, onTestFinished, test } from 'vitest';
import { askIn, outcomes, runIn, total, VERDICT_SCHEMA } from '../../support/agent-harness.js';
import { inSteps, startMockModel, TOKENS } from '../../support/mock-model.js';
import { createProject } from '../../support/project.js';
import { ACP_PROGRAMS, useRealAgent } from '../../support/real-agents.js';

const FIX = { shell: 'rm todo/a' };
const NEVER = new Promise(() => {});

async function setUp(program, respond, settings = {}, runtime = {}) {
  // A request without tools asks for a title.
  const model = await startMockModel((request) => (request.tools.length > 0 ? respond(request) : { text: 'Title' }));
  onTestFinished(model.close);
  const project = createProject({ 'todo/a': '' });
  const agent = { ...useRealAgent(project, program, model.url), ...settings };
  project.env.CLAUDE_CODE_MAX_RETRIES = '0';
  project.writeSpec({ runtime: { agent, allow: ['rm'], backoff: '10ms', ...runtime } });
  const turns = () => model.requests.filter(({ tools }) => tools.length > 0);
  return {
    project,
    turns,
    ask: (...requests) => askIn(project, agent, requests),
    run: (...args) => runIn(project, args),
  };
}

describe.each(ACP_PROGRAMS)('%s', (program) => {
  test('a 429 is not charged, and the next attempt resolves the target', async () => {
    const respond = (request) => (project.ledger().length > 0 ? inSteps(FIX)(request) : { status: 429 });
    const { project, run } = await setUp(program, respond);
    const { exitCode, all, spent } = await run();
    expect(exitCode, all).toBe(0);
    expect(project.ledger()).toMatchObject([
      { outcome: 'infra', symptom: `${program} hit a usage limit` },
      { outcome: 'resolved' },
    ]);
    expect(total(spent, 'input_tokens')).toBe(2 * TOKENS.input);
    expect(total(spent, 'cost_usd') > 0).toBe(program !== 'codex-acp');
    // The log also has the adapter's stderr, whose "[topic]" lines may come at any point.
    const { stdout: log } = await project.cli(['logs', 'todo', 'a']);
    expect(log.replace(/^\[[\w/-]+\] .*\n/gm, '')).toMatch(/^> \w+ .*rm todo\/a.*\nDone\.$/m);
  });

  test('a 401 ends the run, with nothing counted', async () => {
    const { exitCode, all, attempts } = await (await setUp(program, () => ({ status: 401 }))).run();
    expect(exitCode, all).toBe(3);
    expect(all).toContain(`${program} could not log in`);
    expect(outcomes(attempts)).toEqual(['infra']);
  });

  test('a reader cannot write, and its conversation can be forked and continued, with a schema', async () => {
    const data = { verdict: 'fine' };
    const { project, turns, ask } = await setUp(program, (request) =>
      request.raw.includes('Second question') ? { text: JSON.stringify(data) } : inSteps(FIX)(request),
    );
    const [first, forked, continued] = await ask(
      { prompt: 'First question', allow: ['rm'] },
      { prompt: 'Second question', fork: true, replySchema: VERDICT_SCHEMA },
      { prompt: 'Third question', fork: false },
    );
    const { conversation } = first;
    expect(project.exists('todo/a')).toBe(true);
    expect(first).toMatchObject({ result: { outcome: 'finished' }, text: 'Done.' });
    expect(forked).toMatchObject({ result: { outcome: 'finished' }, data });
    expect(forked.conversation).not.toBe(conversation);
    expect(continued).toMatchObject({ result: { outcome: 'finished' }, text: 'Done.', conversation });
    expect(turns().at(-2).raw).toMatch(/First question.*Second question/s);
    expect(turns().at(-1).raw).toMatch(/First question.*Third question/s);
    // An agent reports a running total. The first call made one request more than each of these.
    for (const { spent } of program === 'codex-acp' ? [] : [forked, continued])
      expect(total(spent, 'cost_usd')).toBeLessThan(total(first.spent, 'cost_usd'));
  });

  test.each([{ max_turns: 2 }, { budget_usd: 2, price: { input: 10_000, output: 10_000 } }])(
    'it is held to %o',
    async (limit) => {
      const { turns, ask } = await setUp(
        program,
        ({ toolResults }) => (toolResults < 3 ? { shell: 'true' } : NEVER),
        limit,
      );
      const [{ result }] = await ask({ prompt: 'Go on for ever', access: 'write', allow: ['true'] });
      expect(result).toMatchObject({ outcome: 'failed', symptom: `${Object.keys(limit)[0]} reached` });
      expect(turns().length).toBeGreaterThan(1);
    },
  );
});

test('claude-agent-acp takes a model, and is refused a command that is not allowed, as a note on the verdict', async () => {
  const steps = inSteps({ shell: 'node -e "fs.rmSync(\'todo/a\')"' });
  const { project, turns, run } = await setUp('claude-agent-acp', steps, { model: 'haiku' });
  await run('--max-rounds', '1');
  expect(turns()[0].body.model).toContain('haiku');
  expect(project.ledger()).toMatchObject([
    { outcome: 'failed', symptom: 'still present', reason: expect.stringContaining('add "node" to runtime.allow') },
  ]);
});
