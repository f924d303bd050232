import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import { templateImports } from './test/support/template-imports.js';

const { version } = JSON.parse(readFileSync(join(import.meta.dirname, 'package.json'), 'utf8'));
const CONDA_BIN = join(import.meta.dirname, '.tools/bin');

/** Files with a few long tests. If one of them started last, it would end alone, with the other cores idle. */
const LONG = /package\.test|real-clis|fifty-files|pairs|parity|presets\/|temporal\//;

class LongFirst extends BaseSequencer {
  async sort(files) {
    const sorted = await super.sort(files);
    return sorted.toSorted((a, b) => LONG.test(b.moduleId) - LONG.test(a.moduleId));
  }
}

const tier = (name) => ({ extends: true, test: { name, include: [`test/${name}/**/*.test.js`] } });

/** The driver's tests again, on conda-forge's jq: jq 1.6 and its successors treat numbers differently. */
const onCurrentJq = {
  extends: true,
  test: {
    name: 'external-jq',
    include: ['test/slow/inspect/{check,parity}.test.js', 'test/slow/targets/discovery.test.js'],
    env: { PATH: CONDA_BIN + delimiter + process.env.PATH },
  },
};

export default defineConfig({
  define: { PACKAGE_VERSION: JSON.stringify(version) },
  plugins: [templateImports],
  test: {
    projects: [
      tier('unit'),
      tier('command'),
      tier('slow'),
      tier('external'),
      ...(existsSync(join(CONDA_BIN, 'jq')) ? [onCurrentJq] : []),
    ],
    globalSetup: 'test/support/scratch-root.js',
    reporters: ['default', './test/support/count-reporter.js'],
    testTimeout: 120_000,
    // Most tests wait on child processes, so more of them fit than there are cores.
    maxWorkers: 3,
    // Each test has a folder of its own and mocks no module, so files can share a process.
    isolate: false,
    sequence: { sequencer: LongFirst },
  },
});
