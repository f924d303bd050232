import { relative } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

const MAX_CAUSE_LENGTH = 600;

function lineFor(name, { message, stacks = [] }) {
  const place = stacks.map(({ file, line }) => `${relative('.', file)}:${line}`).find((each) => /^test\//.test(each));
  const cause = stripVTControlCharacters(String(message)).replace(/\s+/g, ' ').slice(0, MAX_CAUSE_LENGTH);
  return `FAILED ${name}${place ? ` (${place})` : ''}: ${cause}`;
}

/**
 * Ends the output with a `FAILED` line for each failure, and then `N passed, N failed`. A file that does not load, or a
 * stray error, counts as a failure.
 */
export default class CountReporter {
  onTestRunEnd(modules, strayErrors) {
    const tests = (state) => modules.flatMap((module) => [...module.children.allTests(state)]);
    const failures = [
      ...tests('failed').map((test) => lineFor(test.fullName, test.result().errors[0])),
      ...modules.flatMap((module) => module.errors().map((error) => lineFor(module.relativeModuleId, error))),
      ...strayErrors.map((error) => lineFor(`outside a test, in ${error.VITEST_TEST_PATH}`, error)),
    ];
    const skipped = tests('skipped').length > 0 ? `, ${tests('skipped').length} skipped` : '';
    const counts = `${tests('passed').length} passed, ${failures.length} failed${skipped}`;
    process.once('exit', () => console.log([...failures, counts].join('\n')));
  }
}
