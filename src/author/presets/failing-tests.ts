import { TEST_RUNNERS } from '../../measure/tests/runners.ts';
import type { TestCommand } from '../../spec/test-command.ts';
import { withOwnCode } from '../project/python.ts';
import { named, nodeSuite } from '../project/suites.ts';
import { TOOLS, type ToolName } from '../project/tools.ts';
import type { Parts } from './parts.ts';

/** The Node commands that name their tests. A linter that failed before them would leave no report. */
export function namedNodeTests(root: string): TestCommand[] {
  return nodeSuite(root, Object.keys(TOOLS) as ToolName[]).commands.filter(({ format }) => format);
}

export function failingTests(root: string): Parts {
  const found = namedNodeTests(root);
  const commands = found.length > 0 ? found : [named('CI=true node_modules/.bin/vitest')];
  // Before Node 24, its report does not say which file a test is in.
  const lacksFiles = found.some(({ report }) => report?.endsWith(TEST_RUNNERS.node.report ?? ''));
  const fields = {
    target_scope: 'Tests that fail, and test files that do not load. The fix goes in the code under test.',
    target_identity_key: 'test',
  };
  return { languages: ['node'], discovery: commands.map((command) => ({ ...command })), ...(lacksFiles && { fields }) };
}

export function failingPytest(root: string): Parts {
  // With any other exit code, pytest did not get to the end.
  return { languages: ['python'], discovery: [{ ...named(`${withOwnCode(root)} pytest -q`), ok_exit_codes: [0, 1] }] };
}
