import { expect, onTestFinished, test } from 'vitest';
import { inSteps, startMockModel } from '../../support/mock-model.js';
import { createProject } from '../../support/project.js';
import { AGENT_NAMES, useRealAgent } from '../../support/real-agents.js';

/** pi reads a project's skills only if it is told to trust the project. */
const ONE_PROMPT = { claude: ['-p'], codex: ['exec'], opencode: ['run'], pi: ['-p', '--approve'] };
/** claude and codex list skills as bullets, opencode and pi as XML. */
const LISTED = /- create-loop:|<name>create-loop</g;

const cases = [[], ['--user']].flatMap((flags) => AGENT_NAMES.map((name) => [name, flags]));

test.each(cases)('%s lists the skill to its model, once, after skill install %j', async (name, flags) => {
  const mock = await startMockModel(inSteps());
  onTestFinished(mock.close);
  const project = createProject();
  const { model } = useRealAgent(project, name, mock.url);
  await project.sh('git init -q');
  await project.cli(['skill', 'install', ...flags], { reject: true });

  const { exitCode, all } = await project.exec(name, [...ONE_PROMPT[name], '--model', model], { input: 'Hello' });
  expect(exitCode, all).toBe(0);
  expect(mock.requests.find(({ tools }) => tools.length > 0).raw.match(LISTED)).toHaveLength(1);
});
