import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../sys/files/read.ts';
import { isReadable } from '../sys/files/walk.ts';
import type { Secrets } from '../sys/text/secrets.ts';

const ENV_FILE = /(^|\/)([^/]*\.env|\.env\.[^/]+|\.envrc)$/i;

/** Learns the secrets in `path`, if that is a `.env` file, or in those directly inside it. */
export function declareEnvFiles(secrets: Secrets, top: string, path: string): void {
  const candidates = [path, ...namesIn(join(top, path)).map((name) => join(path, name))];
  for (const name of candidates.filter((each) => ENV_FILE.test(each))) {
    const file = join(top, name);
    if (isReadable(file) && statSync(file).isFile()) secrets.declareFile(name, readFileSync(file, 'utf8'));
  }
}
