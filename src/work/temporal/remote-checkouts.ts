import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type AttemptResult, isOffered, refusedBecause } from '../../state/attempt-result.ts';
import { SUBMODULE_MODE } from '../../sys/git/clone.ts';
import type { Committer } from '../../sys/git/commit.ts';
import { treeWithPatch } from '../../sys/git/trees.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { type CapturedChange, changeTo, type Defect, defectIn, patchBetween } from '../../workspace/capture.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Attempt, Connection } from '../attempt.ts';
import type { Changed, Isolation, Stopped } from '../isolation/isolation.ts';
import { resultOfSetback } from '../setback.ts';
import type { Worker } from '../workers/worker.ts';
import { commitsFor, NOT_FETCHED, PushedBases, type SharedRemote } from './bases.ts';
import type { Dispatcher, Returned } from './dispatcher.ts';
import { unpackPatch } from './patch.ts';

const ADDED_LFS_POINTER = /^[+ ]version https:\/\/git-lfs\.\S+\n(?:-.*\n)*\+oid sha256:(\w\w)(\w\w)(\w{60})$/gm;

const UNREADABLE: Defect = { symptom: 'unreadable change', why: 'it is not a patch that applies to its base.' };

const refusedFor = ({ symptom, why }: Defect): AttemptResult => ({
  outcome: 'failed',
  symptom,
  reason: refusedBecause(why),
  reportedFailure: true,
});

/**
 * `isolation: worktree` on a fleet. A worker returns only a patch, and nothing that it says of it is believed: the run
 * applies it to the base, makes the commit itself, and gives that to the same gates as any other.
 */
export class RemoteCheckouts implements Isolation {
  readonly #workspace: Workspace;
  readonly #committer: Committer;
  readonly #dispatcher: Dispatcher;
  readonly #bases: PushedBases;

  constructor(workspace: Workspace, committer: Committer, dispatcher: Dispatcher, remote: SharedRemote) {
    this.#workspace = workspace;
    this.#committer = committer;
    this.#dispatcher = dispatcher;
    this.#bases = new PushedBases(workspace, remote);
  }

  /** The ledger stays with the run, where only a check would be given it. */
  get copiesLedger(): boolean {
    return this.#workspace.current.loop.spec.runtime.checks.length > 0;
  }

  /** The gates are on this machine, so its worker is not offered `create-loop verify`. */
  async work(_: Worker, attempt: Attempt): Promise<Changed | Stopped> {
    const commits = commitsFor(attempt);
    const returned: Returned = await this.#bases
      .with(commits, attempt.signal, () => this.#dispatcher.work(attempt))
      // The next attempt would fare no better, so the round ends.
      .catch((error: unknown) => ({ ...resultOfSetback(error), retry_at: Date.now() }));
    if (returned.symptom === NOT_FETCHED) for (const commit of commits) this.#bases.forget(commit);
    return this.#receive(attempt.target.id, returned, attempt.signal);
  }

  async rejoin(id: string, connection: Connection): Promise<Changed | Stopped> {
    return this.#receive(id, await this.#dispatcher.rejoin(id, connection), connection.signal);
  }

  close(): Promise<string | undefined> {
    return this.#bases.removeAll();
  }

  async #receive(id: string, { edits, base, ...result }: Returned, signal: AbortSignal): Promise<Changed | Stopped> {
    if (!edits || !base) return { kind: 'stopped', result };
    const sent = await unpackPatch(edits.patch);
    if (!isOffered(result)) return { kind: 'stopped', result, patch: sent };
    const change = sent && (await this.#apply(sent, base, `A change to ${oneLine(id, 200)}`, signal));
    if (!change) return { kind: 'stopped', result: refusedFor(UNREADABLE) };
    if (change.files.length === 0) return { kind: 'stopped', result };
    const patch = await patchBetween(this.#workspace.template.git.with({ signal }), base, change.commit);
    const text = patch.toString();
    const defect = defectIn(text, this.#workspace) ?? (await this.#missingFrom(change, text, signal));
    if (defect) return { kind: 'stopped', result: refusedFor(defect), patch };
    return { kind: 'changed', result, change, patch, omissions: edits.omissions };
  }

  /** Git refuses a path that leads out of the tree or into `.git`, and the patch touches only an index. */
  async #apply(patch: Buffer, base: string, message: string, signal: AbortSignal): Promise<CapturedChange | undefined> {
    const { template, runner, store } = this.#workspace;
    const git = template.git.with({ signal });
    const file = runner.temp.newPath('patch-');
    writeFileSync(file, patch);
    store.restore();
    const tree = await treeWithPatch(git, base, file).finally(() => rmSync(file));
    return tree === undefined ? undefined : changeTo(git, this.#committer, base, tree, message);
  }

  /** A patch holds only a pointer to a file in LFS, or to a submodule's commit. */
  async #missingFrom({ files }: CapturedChange, patch: string, signal: AbortSignal): Promise<Defect | undefined> {
    const { project, repository, lfsStorage } = this.#workspace.template;
    const missing = (what: string): Defect => ({
      symptom: 'left on the worker',
      why: `it needs ${what}, which only its worker has. Run this target locally.`,
    });
    for (const [, first = '', second = '', rest] of patch.matchAll(ADDED_LFS_POINTER))
      if (!existsSync(join(lfsStorage, 'objects', first, second, first + second + rest)))
        return missing('a file in LFS');
    for (const { path, id } of files.filter(({ mode }) => mode === SUBMODULE_MODE)) {
      const submodule = project.with({ signal, env: { GIT_DIR: join(repository.top, path, '.git') } });
      if (!(await submodule.succeeds('cat-file', '-e', id))) return missing(`a commit of ${oneLine(path, 200)}`);
    }
    return undefined;
  }
}
