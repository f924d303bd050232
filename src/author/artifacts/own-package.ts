import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { withRunner } from '../../spec/commands/runner.ts';
import { publish } from '../../sys/files/publish.ts';

const PACK_MS = 120_000;

/** Packs this copy of create-loop into a tarball at `path`. The same copy always gives the same bytes. */
export function packOwnPackage(path: string): Promise<void> {
  const source = fileURLToPath(new URL('..', import.meta.url));
  // It is built already, and npm would run `prepare` even when told to ignore scripts.
  const { scripts: _, ...manifest } = JSON.parse(readFileSync(join(source, 'package.json'), 'utf8'));
  return withRunner(async (runner) => {
    const cwd = runner.temp.newFolder('package-');
    writeFileSync(join(cwd, 'package.json'), JSON.stringify(manifest));
    for (const name of ['LICENSE', ...manifest.files].filter((each) => existsSync(join(source, each))))
      cpSync(join(source, name), join(cwd, name), { recursive: true });
    const tarball = await runner.program('npm', ['pack', '--silent', '--offline'], { cwd, timeoutMs: PACK_MS });
    mkdirSync(dirname(path), { recursive: true });
    publish(path, readFileSync(join(cwd, tarball)));
  });
}
