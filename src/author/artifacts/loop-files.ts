import { realpathSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { completedAnswer } from '../../spec/early-stop.ts';
import { withDefaultIsolation } from '../../spec/isolation.ts';
import { LOOPS_FOLDER, SPEC_SUFFIX } from '../../spec/locate.ts';
import { blockingProblems, type Loop } from '../../spec/loop.ts';
import { SPEC_VERSION } from '../../spec/migrate.ts';
import { docPathOf, driverPathOf } from '../../spec/own-files.ts';
import { formatProblems } from '../../spec/problems.ts';
import { requireWithinLimit } from '../../spec/read.ts';
import { resolveAnswers } from '../../spec/resolve.ts';
import type { Answers } from '../../spec/schema.ts';
import { UsageError } from '../../sys/errors.ts';
import { withChecksum } from './checksum.ts';
import { renderDoc } from './doc.ts';
import { renderDriver } from './driver.ts';
import { needsWriting, type PreparedFile, prepareFile, realLocation, writeFiles } from './files.ts';
import { renderSpecFile } from './spec-file.ts';

export interface LoopFiles {
  loop: Loop;
  files: PreparedFile[];
}

export interface Placement {
  /** The project: where the loop's commands will run. */
  cwd?: string;
  /** The folder for the three files, relative to `cwd`. */
  out?: string;
}

/**
 * Renders a loop's doc and driver, and compares them with the files on disk. Writes nothing.
 * `specText` is for a spec file that is about to be written.
 */
export function prepareRender(loop: Loop, specText?: string): LoopFiles {
  const doc = {
    path: docPathOf(loop),
    content: withChecksum(renderDoc(withDefaultIsolation(loop, { readsState: false })), 'markdown'),
  };
  const driver = {
    path: driverPathOf(loop),
    content: withChecksum(renderDriver(loop, specText), 'shell'),
    executable: true,
  };
  return { loop, files: [doc, driver].map(prepareFile) };
}

/** Renders the spec, doc and driver from answers, and compares them with the files on disk. Writes and runs nothing. */
export function prepareLoop(given: Answers, { cwd = '.', out = LOOPS_FOLDER }: Placement = {}): LoopFiles {
  const root = realpathSync(cwd);
  const folder = realLocation(resolve(root, out));
  const resolution = resolveAnswers({
    ...given,
    target_discovery_command: completedAnswer(given.target_discovery_command),
    version: given.version ?? SPEC_VERSION,
    root: relative(folder, root) || '.',
  });
  const { spec, answers } = resolution;
  if (!spec) throw new UsageError(formatProblems('answers', blockingProblems(resolution)));

  const loop = withDefaultIsolation({ spec, answers, root, specPath: join(folder, spec.loop_slug + SPEC_SUFFIX) });
  const specFile = prepareFile({ path: loop.specPath, content: renderSpecFile(answers) });
  requireWithinLimit(Buffer.byteLength(specFile.content), 'The spec, as it would be saved');
  return { loop, files: [...prepareRender(loop, specFile.content).files, specFile] };
}

export function conflictsIn({ files }: LoopFiles): PreparedFile[] {
  return files.filter(({ state }) => state === 'different');
}

/** One line for each file, saying whether it is written. Call it before `writeLoopFiles`, since it reads the disk. */
export function describeWrites({ files }: LoopFiles, { dryRun = false } = {}): string {
  const verb = dryRun ? 'Would write' : 'Wrote';
  return files.map((file) => `${needsWriting(file) ? verb : 'Unchanged'} ${relative('.', file.path)}`).join('\n');
}

/** Writes all of the prepared files or none. One that exists with other content is replaced only with `force`. */
export function writeLoopFiles(prepared: LoopFiles, { force = false } = {}): void {
  const conflicts = force ? [] : conflictsIn(prepared).map(({ path }) => `${path} exists with other content.`);
  if (conflicts.length > 0) throw new UsageError(`${conflicts.join('\n')}\nNothing was written.`);
  writeFiles(prepared.files);
}
