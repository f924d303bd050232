import { readFileSync } from 'node:fs';
import type { LoggedCommit } from '../../deliver/messages/history.ts';
import { withRunner } from '../../spec/commands/runner.ts';
import type { Loop } from '../../spec/loop.ts';
import { requireOneRepository } from '../../spec/repositories.ts';
import { typedId } from '../../state/identity.ts';
import { KeptChanges } from '../../state/kept-changes.ts';
import { copyOfLedger } from '../../state/ledger/copy.ts';
import { Ledger } from '../../state/ledger/ledger.ts';
import { type LedgerChoice, ledgerPathOf } from '../../state/ledger/path.ts';
import type { Standing, Standings } from '../../state/ledger/standings.ts';
import { storeOf } from '../../state/store.ts';
import { UsageError } from '../../sys/errors.ts';
import { Git } from '../../sys/git/git.ts';
import { openRepository, type Repository } from '../../sys/git/repository.ts';
import { diffTrees } from '../../sys/git/trees.ts';
import { didYouMean, oneLine } from '../../sys/text/phrases.ts';
import { refusedPatch } from '../attempts/evidence.ts';
import { explanationIn } from '../verdicts/rows.ts';
import { commitsFor, commitsOfRun, filesOfTargets, landedCommits, targetsOfCommit } from './commits.ts';

export interface ShownChange {
  state: 'landed' | 'refused' | 'held';
  /** A commit's subject, or why the change was refused. */
  title: string;
  commit?: string;
  patch: string;
}

export interface DiffOptions extends LedgerChoice {
  id?: string;
  run?: string;
  /** Without `id`: only this slice of the run's commits. */
  range?: [start: number, end: number];
}

function standingsOf(git: Git, loop: Loop, choice: LedgerChoice): Standings {
  const ledger = new Ledger(copyOfLedger(ledgerPathOf(loop, choice), git.runner.temp), loop, () => {});
  ledger.close();
  return ledger.standings;
}

function heldChange(loop: Loop, { held, isApproved }: Standing): ShownChange[] {
  const kept = held && new KeptChanges(storeOf(loop)).held(String(held.held));
  const title = isApproved ? 'It is approved.' : (explanationIn(held).reason ?? 'It waits for approval.');
  return kept ? [{ state: 'held', title, patch: kept.patch.toString() }] : [];
}

async function shown(
  git: Git,
  logged: LoggedCommit,
  id: string | undefined,
  loop: Loop,
  repository: Repository,
): Promise<ShownChange> {
  const { commit, message } = logged;
  const own =
    id === undefined
      ? []
      : (filesOfTargets(logged, await diffTrees(git, `${commit}^`, commit), [id], loop, repository) ?? []);
  const patch = await git.run(
    '--literal-pathspecs',
    'diff-tree',
    '-p',
    '--binary',
    `${commit}^`,
    commit,
    '--',
    ...own.map(({ path }) => path),
  );
  return { state: 'landed', title: message.split('\n')[0] ?? '', commit, patch: `${patch}\n` };
}

/** What landed in a run, oldest first, and for the last run what is held; or a target's changes that landed, and then the one that is held or was last refused. */
export function diffLoop(loop: Loop, options: DiffOptions = {}): Promise<ShownChange[]> {
  requireOneRepository(loop);
  return withRunner(async (runner) => {
    const repository = await openRepository(new Git(runner, { cwd: loop.root }), 'diff');
    const git = new Git(runner, { cwd: repository.top });
    const id = options.id === undefined ? undefined : typedId(options.id, loop.root);
    const all = await landedCommits(git, loop, repository);
    const ofRun = id === undefined || options.run ? (await commitsOfRun(all, loop, options.run)).commits : all;
    const changes: ShownChange[] = [];
    for (const commit of id === undefined ? ofRun.slice(...(options.range ?? [])) : commitsFor(ofRun, id))
      changes.push(await shown(git, commit, id, loop, repository));
    if (id === undefined && (options.run || options.range)) return changes;

    const standings = standingsOf(git, loop, options);
    if (id === undefined) {
      // The targets of a batch may share one patch.
      const byPatch = new Map([...standings.entries()].map(([, standing]) => [standing.held?.held, standing]));
      return [...changes, ...[...byPatch.values()].flatMap((standing) => heldChange(loop, standing))];
    }
    const standing = standings.of(id);
    const held = heldChange(loop, standing);
    if (held.length > 0) return [...changes, ...held];
    const refused = refusedPatch(standing, loop.root);
    const { reason, symptom } = explanationIn(standing.lastTry);
    if (refused)
      changes.push({ state: 'refused', title: reason ?? symptom ?? '', patch: readFileSync(refused, 'utf8') });
    if (changes.length > 0) return changes;
    throw new UsageError(`No change is kept for "${oneLine(id)}".${didYouMean(id, all.flatMap(targetsOfCommit))}`);
  });
}
