import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { withRunner } from '../../spec/commands/runner.ts';
import { unlessGone } from '../../sys/files/deletable.ts';
import { Git } from '../../sys/git/git.ts';
import { count, cutTo, printable } from '../../sys/text/phrases.ts';
import { Secrets } from '../../sys/text/secrets.ts';
import type { AttemptSummary, Change, TargetHistory } from '../schema.ts';

const MAX_COMMITS = 2000;
const MAX_FILES = 50;
const MAX_LINES = 400;
const MAX_LINE_LENGTH = 300;
const MAX_BYTES = 3_000_000;

const secrets = new Secrets();

interface FilePatch {
  path: string;
  text: string;
}

/** A patch by file, masked, and without the lines that mean nothing to a reader. */
export function splitPatch(patch: string): FilePatch[] {
  return secrets
    .mask(patch)
    .split(/^diff --git /m)
    .slice(1)
    .map((part) => {
      // The header has the same path twice, which may hold spaces.
      const header = part.slice(0, part.indexOf('\n'));
      const path = header.slice(Math.ceil(header.length / 2)).replace(/^"?b\/|"$/g, '');
      const start = part.search(/^@@/m);
      return { path, text: `=== ${path}\n${start < 0 ? '(no change to its text)\n' : part.slice(start)}` };
    });
}

/** A batch's change is shown for each target by that target's own file, if it has one. */
function changeOf(state: Change['state'], all: FilePatch[], id: string, isShared: boolean): Required<Change> {
  const own = isShared ? all.filter(({ path }) => `/${path}`.endsWith(`/${id}`)) : [];
  const files = own.length > 0 ? own : all;
  const lines = files.flatMap(({ text }) => text.trimEnd().split('\n'));
  const shown = lines.slice(0, MAX_LINES).map((line) => cutTo(printable(line), MAX_LINE_LENGTH));
  if (lines.length > MAX_LINES) shown.push(`[and ${count(lines.length - MAX_LINES, 'more line')}]`);
  return {
    state,
    files: files.slice(0, MAX_FILES).map(({ path }) => path),
    file_count: files.length,
    diff: shown.join('\n'),
  };
}

function stateOf({ commit, outcome }: AttemptSummary, isHeld: boolean): Change['state'] {
  if (commit) return 'landed';
  if (isHeld) return 'held';
  return outcome === 'interrupted' || outcome === 'infra' ? 'interrupted' : 'refused';
}

/** By commit. One that git no longer has is absent. */
async function readCommitPatches(root: string, commits: string[]): Promise<Map<string, FilePatch[]>> {
  if (commits.length === 0) return new Map();
  const flags = [
    '--no-walk',
    '--ignore-missing',
    '--stdin',
    '--patch',
    '--no-renames',
    '--no-color',
    '--no-ext-diff',
    '--no-textconv',
  ];
  const format = ['--no-show-signature', '--src-prefix=a/', '--dst-prefix=b/', '--format=%x00%H'];
  const { stdout } = await withRunner((runner) =>
    new Git(runner, { cwd: root, input: commits.join('\n') }).try('log', ...flags, ...format),
  );
  return new Map(stdout.split(/^\0/m).map((entry) => [entry.slice(0, entry.indexOf('\n')), splitPatch(entry)]));
}

/** Gives attempts their changes, in the order of `targets`, and returns how many diffs did not fit. */
export async function addChanges(
  root: string,
  targets: TargetHistory[],
  isShared: (attempt: AttemptSummary) => boolean,
): Promise<number> {
  const commits = new Set(
    targets.flatMap(({ attempts }) =>
      attempts.flatMap(({ commit }) => (commit && /^[\da-f]+$/.test(commit) ? commit : [])),
    ),
  );
  const patches = await readCommitPatches(root, [...commits].slice(0, MAX_COMMITS));
  let [room, leftOut] = [MAX_BYTES, Math.max(0, commits.size - MAX_COMMITS)];

  function read(path: string): FilePatch[] {
    if (!patches.has(path))
      patches.set(path, splitPatch(unlessGone(() => readFileSync(join(root, path), 'utf8')) ?? ''));
    return patches.get(path) ?? [];
  }

  for (const { id, attempts, held } of targets) {
    for (const attempt of attempts.toReversed()) {
      const kept = attempt === attempts.at(-1) && held ? held : attempt.patch;
      const files = attempt.commit ? patches.get(attempt.commit) : kept ? read(kept) : undefined;
      if (!files?.length) continue;
      const { diff, ...change } = changeOf(stateOf(attempt, kept === held), files, id, isShared(attempt));
      room -= Buffer.byteLength(diff);
      attempt.change = room >= 0 ? { ...change, diff } : change;
      if (room < 0) leftOut++;
    }
  }
  return leftOut;
}
