import { readdirSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { findingsLoop } from '../../support/findings.js';
import { inSteps, startMockModel } from '../../support/mock-model.js';
import { ACP_PROGRAMS, AGENT_NAMES, useRealAgent } from '../../support/real-agents.js';

async function agentLoop(name, respond, fields) {
  const model = await startMockModel(respond);
  onTestFinished(model.close);
  const project = await findingsLoop(
    { a: 'bad:x' },
    { sandbox: 'required' },
    { local_proxy_command: '! grep -r crash src', ...fields },
  );
  project.configure({ agent: useRealAgent(project, name, model.url), allow: ['sed'] });
  await project.sh('git commit -qam agent');
  return { project, model };
}

const VERIFY = { shell: 'create-loop verify' };
const edit = (from, to) => ({ shell: `sed -i s/${from}/${to}/ src/a` });

test.each([...AGENT_NAMES, ...ACP_PROGRAMS])(
  '%s makes a bad change, reads what verify says, mends it and lands, in one conversation',
  async (name) => {
    const { project, model } = await agentLoop(
      name,
      inSteps(edit('bad:x', 'crash'), VERIFY, edit('crash', 'good'), VERIFY),
    );
    const { report, stderr } = await project.run();
    expect(report, stderr).toMatchObject({ exit: 0, attempts: 1 });
    expect(project.read('src/a')).toBe('// a\ngood\n');
    const { raw } = model.requests.findLast(({ tools }) => tools.length > 0);
    expect(raw).toMatch(/run `create-loop verify`.*FAILED: the tests exited 1.*src\/a:crash.*passes every gate/s);
    const [run] = readdirSync(project.path('.loop/todo/runs'));
    expect(project.read(`.loop/todo/runs/${run}/logs/1.log`)).not.toMatch(/refused|denied/i);
  },
);

test("a retry's prompt has the refused patch, and why it was refused", async () => {
  const { project, model } = await agentLoop('claude', inSteps(edit('bad:x', 'crash')), {
    fail_condition_rule: { threshold: 2 },
  });
  await project.run();
  expect(model.requests.at(-1).raw).toMatch(/the tests exited 1.*which was refused.*-bad:x\\n\+crash/s);
});

test.each(['codex', 'codex-acp'])('in the sandbox, %s is stopped at the budget, by its price', async (name) => {
  const forEver = ({ tools }) => (tools.length > 0 ? sleep(200, { shell: 'true' }) : { text: 'Title' });
  const { project, model } = await agentLoop(name, forEver);
  const agent = { ...useRealAgent(project, name, model.url), price: { input: 5000, output: 5000 } };
  project.configure({ agent, budget_usd: 2 });
  await project.sh('git commit -qam budget');
  const { report, stderr } = await project.run();
  // A turn costs $0.60.
  expect(report, stderr).toMatchObject({ exit: 4, attempts: 1 });
  expect(report.cost_usd).toBeGreaterThanOrEqual(2);
  expect(report.cost_usd).toBeLessThanOrEqual(2.6);
});
