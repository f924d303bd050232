// The program that the watcher becomes when create-loop dies without cleaning up. See workspace.ts.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { tagVariable, terminate } from './terminate.ts';
import { KEEP_MARKER } from './workspace.ts';

const [token, folder] = process.argv.slice(2) as [string, string];
await terminate(`${tagVariable(token)}=`);
if (!existsSync(join(folder, KEEP_MARKER))) rmSync(folder, { recursive: true, force: true });
