import { isDeepStrictEqual } from 'node:util';
import { parentPort } from 'node:worker_threads';
import { applyGuard } from './apply.ts';
import type { GuardRequest } from './built-in.ts';
import type { ChangedFile } from './guard.ts';
import { loadGrammars } from './source/parser.ts';

/** Each guard in turn asks about the same change, which then needs parsing only once. */
let files: ChangedFile[] = [];

parentPort?.on('message', async (request: GuardRequest) => {
  if (!isDeepStrictEqual(files, request.files)) files = request.files;
  await loadGrammars(files);
  parentPort?.postMessage(applyGuard({ ...request, files }));
});
