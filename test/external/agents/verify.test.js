import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { findingsLoop } from '../../support/findings.js';
import { inSteps, startMockModel } from '../../support/mock-model.js';
import { ACP_PROGRAMS, AGENT_NAMES, useRealAgent } from '../../support/real-agents.js';

async function agentLoop(name, respond, fields) {
  const model = await startMockModel(respond);
  onTestFinished(model.close);
  const project = await findingsLoop({ a: 'bad:x' }, { sandbox: 'required' }, fields);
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
