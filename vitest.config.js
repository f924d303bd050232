import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

/** Files with a few long tests. If one of them started last, it would end alone, with the other cores idle. */
const LONG = /package\.test|real-clis|presets\/|temporal\//;

class LongFirst extends BaseSequencer {
  async sort(files) {
    const sorted = await super.sort(files);
    return sorted.toSorted((a, b) => LONG.test(b.moduleId) - LONG.test(a.moduleId));
  }
}

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    globalSetup: 'test/support/scratch-root.js',
    testTimeout: 120_000,
    // Most tests wait on child processes, so more of them fit than there are cores.
    maxWorkers: 3,
    // Each test has a folder of its own and mocks no module, so files can share a process.
    isolate: false,
    sequence: { sequencer: LongFirst },
  },
});
