import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { askIn, outcomes, runIn, total, VERDICT_SCHEMA } from '../../support/agent-harness.js';
import { inSteps, startMockModel, TOKENS } from '../../support/mock-model.js';
import { createProject } from '../../support/project.js';
import { AGENT_NAMES, agentRunning, useRealAgent } from '../../support/real-agents.js';
import { committedLoop } from '../../support/repository.js';
import { serve } from '../../support/steps.js';

const FIX = { shell: 'rm todo/a' };

async function setUp(name, respond, settings = {}, runtime = {}) {
  const model = await startMockModel(respond);
  onTestFinished(model.close);
  const project = createProject({ 'todo/a': '' });
  const agent = { ...useRealAgent(project, name, model.url), ...settings };
  project.writeSpec({ runtime: { agent, backoff: '10ms', ...runtime } });
  const ask = (...requests) => askIn(project, agent, requests);
  return { project, model, ask, run: (...args) => runIn(project, args) };
}

describe.each(AGENT_NAMES)('%s', (name) => {
  test('a 429 is not charged, and the next attempt resolves the target by an edit', async () => {
    const respond = (request) => (project.ledger().length > 0 ? inSteps(FIX)(request) : { status: 429 });
    const prompt = `${'Take care. '.repeat(14_000)}The end of a prompt too long for an argument.`;
    const { project, model, run } = await setUp(name, respond, { prompt });
    project.env.CLAUDE_CODE_MAX_RETRIES = '0';
    const { exitCode, all, spent } = await run();
    expect(exitCode, all).toBe(0);
    expect(project.ledger()).toMatchObject([
      { outcome: 'infra', symptom: `${name} hit a usage limit` },
      { outcome: 'resolved' },
    ]);
    expect(model.requests.at(-1).raw.includes(prompt)).toBe(true);
    expect(total(spent, 'input_tokens')).toBe(2 * TOKENS.input);
    expect(total(spent, 'output_tokens')).toBe(2 * TOKENS.output);
    expect(total(spent, 'cost_usd') > 0).toBe(name !== 'codex');
    expect((await project.cli(['logs', 'todo', 'a'])).stdout).toMatch(/^> \w+ .*rm todo\/a.*\nDone\.$/m);
  });

  test('a 401 ends the run at once, with nothing counted', async () => {
    const { project, model, run } = await setUp(name, () => ({ status: 401 }));
    project.write('todo/b', '');
    const { exitCode, all, attempts } = await run();
    expect(exitCode, all).toBe(3);
    expect(all).toContain(`${name} could not log in`);
    expect(outcomes(attempts)).toEqual(['infra']);
    expect(outcomes(project.ledger())).not.toContain('failed');
    expect(model.requests.length).toBeLessThan(5);
  });

  test('it can report a blocker as its prompt says', async () => {
    const content = '{"outcome": "blocked", "reason": "needs a signature"}';
    const { project, run } = await setUp(name, (request) => {
      const path = /to the file `(.*?)`/.exec(request.raw)[1];
      const write = {
        claude: { tool: 'Write', input: { file_path: path, content } },
        codex: { shell: `echo '${content}' > ${path}` },
        opencode: { tool: 'write', input: { filePath: path, content } },
        pi: { tool: 'write', input: { path, content } },
      };
      return inSteps(write[name])(request);
    });
    const { exitCode, all } = await run();
    expect(exitCode, all).toBe(3);
    expect(project.ledger()).toMatchObject([{ outcome: 'blocked', reason: 'needs a signature' }]);
  });

  test('a reader cannot write, and its conversation can be forked and continued, with a schema', async () => {
    const data = { verdict: 'fine' };
    const { project, model, ask } = await setUp(name, (request) => {
      if (!request.raw.includes('Second question')) return inSteps(FIX)(request);
      const wantsTool = request.tools.includes('StructuredOutput') && request.toolResults < 2;
      return wantsTool ? { tool: 'StructuredOutput', input: data } : { text: JSON.stringify(data) };
    });
    const [first, forked, continued] = await ask(
      { prompt: 'First question' },
      { prompt: 'Second question', fork: true, replySchema: VERDICT_SCHEMA },
      { prompt: 'Third question', fork: false },
    );
    const { conversation } = first;
    expect(first).toMatchObject({ result: { outcome: 'finished' }, text: 'Done.' });
    expect(forked).toMatchObject({ result: { outcome: 'finished' }, data });
    expect(forked.conversation).not.toBe(conversation);
    expect(model.requests.at(-2).raw).toMatch(/First question.*Second question/s);
    expect(continued).toMatchObject({ result: { outcome: 'finished' }, text: 'Done.', conversation });
    expect(model.requests.at(-1).raw).toMatch(/First question.*Third question/s);
    expect(total(forked.spent, 'input_tokens')).toBe(TOKENS.input);
    expect(project.exists('todo/a')).toBe(true);
    // The first call made two requests, and this one only one.
    expect(total(continued.spent, 'input_tokens')).toBe(TOKENS.input);
    expect(total(continued.spent, 'cost_usd')).toBeCloseTo(total(first.spent, 'cost_usd') / 2, 6);
  });
});

test('claude is refused a command that is not the loop’s own, and the advice allows it', async () => {
  const steps = inSteps({ shell: 'node -e "fs.rmSync(\'todo/a\')"' });
  const refused = await (await setUp('claude', steps)).run('--max-rounds', '1');
  expect(refused.attempts).toMatchObject([{ outcome: 'finished' }]);
  expect(refused.all).toContain('node -e');
  const allow = /add "(.*)" to runtime.allow/.exec(refused.all)[1];
  expect((await (await setUp('claude', steps, {}, { allow })).run()).exitCode).toBe(0);
});

/** Whether each of `commands` passes in one conversation. */
async function passes(project, name, request, commands) {
  const { agent, results } = await agentRunning(project, name, commands);
  await askIn(project, agent, [{ prompt: 'Go', access: 'write', ...request }]);
  return results.map(({ ok }) => ok);
}

test('claude may run the loop’s own command only as it is, and what is allowed only by whole words', async () => {
  const own = `node -p "'(*)'" | cat`;
  const tried = [own, `${own}; node -p 2`, own.replace('*', 'x'), 'node --version --', 'node --version-x'];
  const request = { commands: [own], allow: ['node --version'] };
  expect(await passes(createProject(), 'claude', request, tried)).toEqual([true, false, false, true, false]);
});

test('claude still takes settings of the user’s own', async () => {
  const args = ['--settings', '{"permissions": {"allow": ["Bash(node *)"]}}'];
  const { run } = await setUp('claude', inSteps({ shell: 'node -e "fs.rmSync(\'todo/a\')"' }), { args });
  expect((await run()).exitCode).toBe(0);
});

test.each(['deny', { '*': 'ask' }])('with bash set to %j, opencode may run only what is allowed', async (bash) => {
  const project = createProject({ 'opencode.json': JSON.stringify({ permission: { bash } }) });
  await passes(project, 'opencode', { allow: ['touch a'] }, ['touch a', 'touch a b', 'touch c']);
  expect(['a', 'b', 'c'].map(project.exists)).toEqual([true, true, false]);
});

test('outside a checkout, codex reaches the git folder and the network only if allow needs them', async () => {
  const { url } = await serve(() => ({}));
  const project = createProject({ a: '' });
  await project.sh('git init -q');
  const tried = ['git add a', `node -e 'http.get("${url}", () => process.exit())'`];
  expect(await passes(project, 'codex', { allow: ['npm test'] }, tried)).toEqual([false, false]);
  expect(await passes(project, 'codex', { allow: ['git fetch'] }, tried)).toEqual([true, true]);
});

test('codex can commit in its checkout with nothing allowed', async () => {
  const project = await committedLoop(['a']);
  const { agent, results } = await agentRunning(project, 'codex', ['git rm -q todo/a && git commit -qm Done']);
  project.configure({ agent });
  await project.sh('git commit -qam "Name the agent"');
  expect((await project.run()).exitCode).toBe(0);
  expect(results).toMatchObject([{ ok: true }]);
});

test.each([
  ['claude', { max_turns: 1 }],
  ['claude', { budget_usd: 0.0001 }],
  ['pi', { max_turns: 1 }],
  ['codex', { budget_usd: 2, price: { input: 10_000, output: 10_000 } }],
])('%s is held to %o', async (name, limit) => {
  const { ask } = await setUp(name, () => ({ shell: 'true' }), limit);
  const [{ result }] = await ask({ prompt: 'Go on for ever', access: 'write' });
  expect(result).toMatchObject({ outcome: 'failed', symptom: `${Object.keys(limit)[0]} reached` });
});

/** For each agent: a setting of the project's, the user's file of trusted paths, and how that file trusts one. */
const TRUST = {
  claude: [
    { '.claude/settings.json': '{"permissions": {"allow": ["Bash(node *)"]}}' },
    '.claude.json',
    (root, before) => JSON.stringify({ ...JSON.parse(before), projects: { [root]: { hasTrustDialogAccepted: true } } }),
  ],
  codex: [
    { '.codex/config.toml': 'developer_instructions = "OUR-OWN-RULE"' },
    '.codex/config.toml',
    (root, before) => `${before}[projects."${root}"]\ntrust_level = "trusted"\n`,
  ],
  pi: [{ '.pi/APPEND_SYSTEM.md': 'OUR-OWN-RULE' }, '.pi/agent/trust.json', (root) => JSON.stringify({ [root]: true })],
};

test.each(Object.keys(TRUST))(
  '%s takes the project’s settings in a checkout only if the project is trusted',
  async (name) => {
    const [settings, trustFile, trusting] = TRUST[name];
    const model = await startMockModel(
      inSteps({ shell: name === 'claude' ? `node -p "'OUR-OWN' + '-RULE'"` : 'true' }),
    );
    onTestFinished(model.close);
    const project = await committedLoop(['a']);
    project.configure({ agent: useRealAgent(project, name, model.url) });
    for (const [file, content] of Object.entries(settings)) project.write(file, content);
    await project.sh('git add -A; git commit -qm "Name the agent"');
    const takesThem = async () => {
      await project.run(['--max-rounds', '1']);
      return model.requests.at(-1).raw.includes('OUR-OWN-RULE');
    };
    expect(await takesThem()).toBe(false);
    const path = join(project.home, trustFile);
    writeFileSync(path, trusting(project.path('.'), readFileSync(path, { encoding: 'utf8', flag: 'a+' })));
    expect(await takesThem()).toBe(true);
  },
);
