import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    globalSetup: 'test/support/scratch-root.js',
    testTimeout: 60_000,
    // Most tests wait on child processes, so more of them fit than there are cores.
    maxWorkers: 3,
  },
});
