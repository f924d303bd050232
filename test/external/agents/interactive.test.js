import { expect, test } from 'vitest';
import { startMockModel } from '../../support/mock-model.js';
import { useRealAgent } from '../../support/real-agents.js';
import { committedLoop } from '../../support/repository.js';
import { openTerminal } from '../../support/terminal.js';

// codex does not ask, since its user has trusted the project.
const TRUST = { claude: ['Down', 'Enter'] };

/** A model that reads its prompt and asks a question. Given the answer, it takes `steps`. */
function asking(...steps) {
  return ({ raw, tools, toolResults }) => {
    if (tools.length === 0) return { text: 'A title' };
    if (toolResults === 0) return { shell: `cat ${/Your task is in (\S+prompt\.md)/.exec(raw)[1]}` };
    if (!raw.includes('Go left')) return { text: 'Which way?' };
    return steps[toolResults - 1] ?? { text: 'All done.' };
  };
}

async function setUp(name, context, respond) {
  const model = await startMockModel(respond);
  context.onTestFinished(model.close);
  const project = await committedLoop(['a'], { sandbox: 'required' });
  project.configure({ agent: { ...useRealAgent(project, name, model.url), interactive: true } });
  if (name === 'codex')
    await project.sh(`printf '[projects."%s"]\\ntrust_level = "trusted"\\n' "$(pwd -P)" >>~/.codex/config.toml`);
  await project.sh('git commit -qam agent');
  return { project, model };
}

async function answer(name, terminal) {
  if (TRUST[name]) {
    await terminal.waitFor('Trust this folder?');
    for (const key of TRUST[name]) await terminal.press(key);
  }
  await terminal.waitFor('Which way?');
  await terminal.paste('Go left');
  await terminal.waitFor('Go left');
  await terminal.press('Enter');
}

// opencode is left out, since its interface takes half a minute to start on a busy machine.
test.for(['claude', 'codex', 'pi'])(
  '%s waits in its pane, is answered through attach, and submits',
  async (name, context) => {
    const { project, model } = await setUp(
      name,
      context,
      asking({ shell: 'rm todo/a' }, { shell: 'create-loop submit' }),
    );
    const run = await openTerminal(project, ['run', 'todo'], { context });
    await run.waitFor('in its pane');
    const panel = await openTerminal(project, ['attach', 'todo'], { context });
    await panel.waitFor('p pane');
    await panel.press('p');
    await panel.waitFor(/Trust this folder|Which way/);
    await panel.press('C-q');
    await panel.waitFor(/asking +a .*waits for input/);
    await panel.press('p');
    await answer(name, panel);

    await panel.waitFor('Ended with exit 0');
    expect(project.exists('todo/a')).toBe(false);
    expect(project.ledger()).toMatchObject([{ outcome: 'resolved', by_loop: true }]);
    expect(model.requests.some(({ raw }) => raw.includes('Your last action is to run'))).toBe(true);
    expect((await project.cli(['logs', 'todo', 'a'])).stdout).toContain('Which way?');
  },
);

test('takeover opens an agent with the evidence, and quitting it lands the change', async (context) => {
  const { project, model } = await setUp('pi', context, asking({ shell: 'rm todo/a' }));
  const terminal = await openTerminal(project, ['takeover', 'todo', 'a', '--agent', 'pi'], { env: { USER: 'ada' } });
  await answer('pi', terminal);
  await terminal.waitFor('All done.');
  await terminal.press('C-d');
  expect(await terminal.exitCode()).toBe(0);
  expect(model.requests.at(-1).raw).toContain('A person has taken over');
  expect(project.ledger()).toMatchObject([{ outcome: 'resolved', by_person: 'ada' }]);
});
