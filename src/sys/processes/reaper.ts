// The program that the watcher becomes when create-loop dies without cleaning up. See temp-folder.ts.
import { endChildrenOf, removeFiles } from './temp-folder.ts';

const [token, folder] = process.argv.slice(2) as [string, string];
await endChildrenOf({ token, folder });
await removeFiles({ token, folder }, { afterCrash: true });
