import { expect, onTestFinished, test } from 'vitest';
import { markedLoop } from '../../support/marked-files.js';
import { startMockModel } from '../../support/mock-model.js';
import { useRealAgent } from '../../support/real-agents.js';

const CHECK = { name: 'no-debug', say: 'Leave no debug output.' };

test.each(['claude', 'codex', 'claude-agent-acp'])('%s reads a refused patch, and proposes a check', async (name) => {
  const input = { checks: [{ ...CHECK, run: null, paths: [], attempts: [1] }] };
  const model = await startMockModel(({ tools, toolResults }) =>
    tools.includes('StructuredOutput') && toolResults === 0
      ? { tool: 'StructuredOutput', input }
      : { text: JSON.stringify(input) },
  );
  onTestFinished(model.close);
  const project = await markedLoop(['a'], { worker: 'echo DEBUG >>src/a' });
  await project.runOnce();
  const { program } = useRealAgent(project, name, model.url);
  const { exitCode, all, stdout } = await project.cli([
    'learn',
    '--agent',
    program ? `acp:${program}` : name,
    '--json',
  ]);
  expect(exitCode, all).toBe(0);
  expect(model.requests.at(-1).raw).toContain('+DEBUG');
  expect(JSON.parse(stdout).proposals).toMatchObject([{ check: CHECK, attempts: [{ targets: ['src/a'] }] }]);
});
