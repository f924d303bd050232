import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { shellQuote } from '../sys/text/phrases.ts';

/** Writes a `create-loop` that is this very one, for a worker's PATH. The user may have started it through npx, or as a library. */
export function writeCommand(folder: string): void {
  const cli = fileURLToPath(new URL('cli.cjs', import.meta.url));
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folder, 'create-loop'),
    `#!/bin/sh\nexec ${shellQuote(process.execPath)} ${shellQuote(cli)} "$@"\n`,
    { mode: 0o755 },
  );
}
