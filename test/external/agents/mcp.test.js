import { expect, onTestFinished, test } from 'vitest';
import { inSteps, startMockModel } from '../../support/mock-model.js';
import { createProject, until, withCommandOnPath } from '../../support/project.js';
import { useRealAgent } from '../../support/real-agents.js';

const calling = (name, input = {}) => ({ tool: `mcp__create-loop__${name}`, input });

// claude is known to start, now and then, without a server's tools: https://github.com/anthropics/claude-code/issues/88392
const NO_TOOLS = 'claude started without the tools';
const retry = { count: 1, condition: new RegExp(NO_TOOLS) };

test('claude, set up as the manual says, checks a loop and starts a run that outlives it', { retry }, async () => {
  const model = await startMockModel(inSteps(calling('check'), calling('run')));
  onTestFinished(model.close);
  const project = withCommandOnPath(createProject({ 'todo/first-chore': '' }));
  project.writeSpec({ runtime: { worker: 'until [ -e ~/go ]; do sleep 0.05; done; rm "todo/$LOOP_TARGET_ID"' } });
  onTestFinished(() => project.cli(['stop', '--now']));
  const agent = useRealAgent(project, 'claude', model.url);
  await project.sh('claude mcp add create-loop -- create-loop mcp --allow-run');

  const flags = ['--print', '--model', agent.model, '--allowedTools', 'mcp__create-loop'];
  const { exitCode, all } = await project.exec('claude', flags, { input: 'Run the loop.' });
  expect(exitCode, all).toBe(0);
  expect(model.requests.at(-1).raw.includes('No such tool available'), NO_TOOLS).toBe(false);
  expect(model.requests.at(-1).raw).toMatch(/first-chore.*state\\":\\"running/);

  await project.sh('touch ~/go');
  await until(() => project.ledger().length > 0);
  expect(project.ledger()).toMatchObject([{ target: 'first-chore', outcome: 'resolved' }]);
});
