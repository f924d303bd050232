import { join, relative } from 'node:path';
import { DiscoveryError } from '../measure/command.ts';
import type { Measurement } from '../measure/compare.ts';
import { type Diff, isEdited } from '../measure/diff.ts';
import { listedIn } from '../measure/same-findings.ts';
import { LOAD_FAILED } from '../measure/tests/results.ts';
import type { Finding } from '../state/target.ts';
import { readBlobs } from '../sys/git/blobs.ts';
import { Committer } from '../sys/git/commit.ts';
import type { Revision } from '../sys/git/repository.ts';
import { treeWith } from '../sys/git/trees.ts';
import { groupBy } from '../sys/group-by.ts';
import type { GateEnv } from './gates/gate.ts';

// A finding is gone only if the tool still reads its file. To find out, a syntax error is planted there.

const PLANT = '\n)]} ((( planted syntax error\n';
/** So many characters, taken from one file and found in another, are a move and no coincidence. */
const MIN_MOVED = 20;
const MAX_BYTES = 8 * 1024 * 1024;

const linesIn = (patch: string, sign: '+' | '-'): string[] =>
  patch.split('\n').flatMap((line) => (line.startsWith(sign) ? line.slice(1).replace(/\s/g, '') : []));

/** Those of `others` that have taken in code from the hunks of `file` that had its `findings`. */
function destinationsOf(file: string, findings: Finding[], others: string[], { files, patches }: Diff): string[] {
  if (others.length === 0) return [];
  const hunkTexts = (path: string): string[] => patches.get(path)?.split('\n@@ ').slice(1) ?? [];
  const hunks = files.get(file) ?? [];
  const atFault = hunkTexts(file).filter((_, at) =>
    findings.some(({ line }) => !line || isEdited(line, hunks.slice(at, at + 1))),
  );
  const removed = new Set(linesIn(atFault.join('\n'), '-'));
  const movedTo = (other: string): string[] =>
    linesIn(hunkTexts(other).join('\n'), '+').filter((line) => removed.has(line));
  return others.filter((other) => movedTo(other).join('').length >= MIN_MOVED);
}

/**
 * The files, by their names before and after, that have lost all their findings in a way that edits there do not
 * explain: none is on a line that has one, or the change adds a file, which may be read in their place.
 * Code that had a finding and has moved to another file counts as if it had been renamed to that.
 */
export function filesToProve(before: Measurement, after: Measurement, diff: Diff): [before: string, after: string][] {
  const stillListed = new Set(listedIn(after.targets).map(({ finding }) => finding.file));
  const renamed = new Map(diff.renames);
  const findings = listedIn(before.targets).flatMap(({ finding }) =>
    finding.test === undefined && finding.rule !== LOAD_FAILED ? finding : [],
  );
  const byFile = groupBy(findings, ({ file }) => file);
  const unlisted = [...diff.patches.keys()].filter((file) => !byFile.has(file) && !stillListed.has(file));
  return [...byFile].flatMap(([file, own]): [string, string][] => {
    if (file === undefined) return [];
    const moves = destinationsOf(file, own, unlisted, diff).map((to): [string, string] => [file, to]);
    if (stillListed.has(renamed.get(file) ?? file)) return moves;
    const hunks = diff.files.get(file);
    const isExplained = hunks && own.some(({ line }) => line === undefined || isEdited(line, hunks));
    return isExplained && diff.added.length === 0 && !renamed.has(file)
      ? moves
      : [[file, renamed.get(file) ?? file], ...moves];
  });
}

/** Those of `files` in which discovery does not report a plant. A tool may stop at the first, so the rest are tried again. */
async function unreported(files: string[], { commit, tree }: Revision, env: GateEnv): Promise<string[]> {
  const { workspace, clean, loop, context, signal } = env;
  const git = workspace.template.git.with({ signal });
  const fromTop = (file: string): string => relative(workspace.repository.top, join(loop.root, file));
  const wanted = new Set(files.map(fromTop));
  const entries = (await git.names('ls-tree', '-r', '-z', '--full-tree', tree)).flatMap((entry) => {
    const [, mode = '', id = '', path = ''] = /^(100\d+) blob (\w+)\t(.*)$/s.exec(entry) ?? [];
    return wanted.has(path) ? { mode, id, path } : [];
  });
  const blobs = await readBlobs(
    git,
    entries.map(({ id }) => id),
    MAX_BYTES,
  );
  let plants: { mode: string; id: string; path: string; file: string; lines: number }[] = [];
  for (const { mode, id, path } of entries) {
    const bytes = blobs.get(id)?.bytes;
    if (!bytes) continue;
    const planted = await git
      .with({ input: Buffer.concat([bytes, Buffer.from(PLANT)]) })
      .run('hash-object', '-w', '--stdin');
    plants.push({
      mode,
      id: planted,
      path,
      file: workspace.fromRoot(path),
      lines: bytes.toString('latin1').split('\n').length,
    });
  }
  while (plants.length > 0) {
    const draft = await Committer.unsigned(workspace.repository).draft(
      git,
      await treeWith(git, commit, plants),
      commit,
      'Plants',
    );
    const listing = await clean.discover(draft, context, signal).catch((error: unknown) => {
      if (!(error instanceof DiscoveryError)) throw error;
    });
    // A tool that cannot get past a plant has read it.
    if (!listing) return [];
    const byFile = groupBy(listedIn(listing.targets), ({ finding }) => finding.file);
    const left = plants.filter(
      ({ file, lines }) => !byFile.get(file)?.some(({ finding: { fatal, line = 0 } }) => fatal || line > lines),
    );
    if (left.length === plants.length) break;
    plants = left;
  }
  return plants.map(({ file }) => file);
}

/** The files that the tool reads on `base`, and not on `top`. A tool that reports no syntax error shows nothing either way. */
export async function noLongerRead(
  files: [string, string][],
  base: Revision,
  top: Revision,
  env: GateEnv,
): Promise<string[]> {
  if (files.length === 0) return [];
  const unread = new Set(
    await unreported(
      files.map(([, after]) => after),
      top,
      env,
    ),
  );
  const doubtful = files.filter(([, after]) => unread.has(after));
  if (doubtful.length === 0) return [];
  const neverRead = new Set(
    await unreported(
      doubtful.map(([before]) => before),
      base,
      env,
    ),
  );
  return doubtful.flatMap(([before, after]) => (neverRead.has(before) ? [] : after));
}
