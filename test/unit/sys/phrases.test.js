import { expect, test } from 'vitest';
import { commandLine } from '../../../src/sys/text/phrases.ts';

test.each([
  ['npm test\n', 'npm test'],
  ['export CI=true\r\n\r\nmkdir -p out\nmocha', 'export CI=true; mkdir -p out; mocha'],
  ['pytest \\\n  -q', 'pytest -q'],
  ['list |\n  sort &&\n  true;\nls', 'list | sort && true; ls'],
])('the command %j is shown as %j', (command, shown) => {
  expect(commandLine(command)).toBe(shown);
});
