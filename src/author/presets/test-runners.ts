import { join } from 'node:path';
import { namesIn, textOf } from '../../sys/files/read.ts';
import { type JsonObject, valueAt } from '../../sys/text/json.ts';
import { overlay } from './overlay.ts';

const REPORT = 'failing-tests.junit.xml';

/** How a test script starts each runner, in order of preference. */
const INVOCATIONS = {
  vitest: /\bvitest(?!\S)/,
  jest: /\bjest(?:\.js)?(?!\S)/,
  mocha: /\bmocha(?!\S)/,
  node: /\bnode\s(?:[^;&|]*\s)?--test(?!\S)/,
};
type Runner = keyof typeof INVOCATIONS;

/** A script with several commands cannot be given options, and one that watches never ends. */
const NOT_REUSABLE = /[;&|<>#\n]|--watch|--test-reporter/;

function testScript(root: string): string {
  try {
    return String(valueAt(JSON.parse(textOf(root, 'package.json')), 'scripts.test') ?? '');
  } catch {
    return '';
  }
}

/** The test script that `npm init` writes only fails. */
export function hasTestScript(root: string): boolean {
  const script = testScript(root).trim();
  return script !== '' && !script.includes('no test specified');
}

export function forNodeLinter(answers: JsonObject, root: string): JsonObject {
  return hasTestScript(root) ? answers : { ...answers, local_proxy_command: 'none' };
}

/** The runner that `npm test` starts, or else one that is installed. */
export function testRunnerOf(root: string): Runner | undefined {
  const runners = Object.keys(INVOCATIONS) as Runner[];
  const script = testScript(root);
  const installed = namesIn(join(root, 'node_modules/.bin'));
  return (
    runners.find((name) => INVOCATIONS[name].test(script)) ??
    runners.find((name) => name !== 'node' && installed.includes(name))
  );
}

/** Turns the command that runs the tests into the lines that also write a JUnit report. */
const WITH_REPORT = {
  jest: (command = 'jest') => [
    `node -e 'require.resolve("jest-junit")' 2>/dev/null ||`,
    '  { echo "Jest needs a JUnit reporter. Install it with: npm install --save-dev jest-junit" >&2; exit 127; }',
    `export JEST_JUNIT_OUTPUT_FILE=${REPORT} JEST_JUNIT_ADD_FILE_ATTRIBUTE=true JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true`,
    `${command} --ci --reporters=default --reporters=jest-junit`,
  ],
  mocha: (command = 'mocha') => [`${command} --no-bail --reporter xunit --reporter-option output=${REPORT}`],
  node: (command = 'node --test') => [
    command.replace(INVOCATIONS.node, `$& --test-reporter=junit --test-reporter-destination=${REPORT}`),
  ],
};

/** Suits `failing-tests`, whose own commands are for Vitest, to the project's runner. */
export function forTestRunner(answers: JsonObject, root: string): JsonObject {
  const runner = testRunnerOf(root);
  if (!runner || runner === 'vitest') return answers;
  // The script's arguments say where the tests are, and what to load first.
  const script = testScript(root);
  const command = INVOCATIONS[runner].test(script) && !NOT_REUSABLE.test(script) ? script : undefined;
  const run = ['export CI=true PATH=$PWD/node_modules/.bin:$PATH', ...WITH_REPORT[runner](command)].join('\n');
  const spellings = runner === 'node' ? ['node --test'] : [`npx ${runner}`, `node_modules/.bin/${runner}`];
  return {
    ...overlay(answers, { runtime: { allow: [...spellings, 'npm test'] } }),
    target_discovery_command: { run, format: 'junit', report: REPORT },
    evidence_sources: ["The failures, under findings in the target's record"],
    // Node's report does not say which file a test is in.
    ...(runner === 'node' && {
      target_scope: 'Tests that fail, and test files that do not load. The fix goes in the code under test.',
      target_identity_key: 'test',
    }),
  };
}
