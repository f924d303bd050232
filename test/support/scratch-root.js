import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Gives the whole test run one temporary folder, and removes it at the end. */
export default function setup() {
  const root = mkdtempSync(join(realpathSync(tmpdir()), 'loop-tests-'));
  process.env.TEST_SCRATCH = root;
  return () => rmSync(root, { recursive: true, force: true, maxRetries: 3 });
}
