import { createRequire } from 'node:module';
import { join } from 'node:path';
import { UsageError } from '../../sys/errors.ts';

interface Packages {
  activity: typeof import('@temporalio/activity');
  client: typeof import('@temporalio/client');
  envconfig: typeof import('@temporalio/envconfig');
  worker: typeof import('@temporalio/worker');
}

const INSTALL = 'npm install @temporalio/client @temporalio/worker @temporalio/activity @temporalio/envconfig';

/** Loads a part of Temporal's SDK, an optional peer: the project's own copy, or else the one beside create-loop. */
export function loadSdk<Name extends keyof Packages>(name: Name, root: string): Packages[Name] {
  const specifier = `@temporalio/${name}`;
  for (const require of [createRequire(join(root, 'package.json')), createRequire(import.meta.url)]) {
    if (isResolvable(require, specifier)) return require(specifier);
  }
  throw new UsageError(
    `--temporal needs Temporal's SDK, and ${specifier} is not installed.\n  ${INSTALL}\n  Run that in the project, or with --global if create-loop was installed so.`,
  );
}

function isResolvable(require: NodeJS.Require, specifier: string): boolean {
  try {
    return Boolean(require.resolve(specifier));
  } catch {
    return false;
  }
}
