import { chmodSync, existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Gives the whole test run one temporary folder. At the end it stops the Gitea that a test has started there, and removes it. */
export default function setup() {
  const root = mkdtempSync(join(realpathSync(tmpdir()), 'loop-tests-'));
  // Gitea may run under another account.
  chmodSync(root, 0o711);
  process.env.TEST_SCRATCH = root;
  return () => {
    if (existsSync(join(root, 'gitea/ready.json')))
      process.kill(Number(readFileSync(join(root, 'gitea/pid'), 'utf8')), 'SIGKILL');
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  };
}
