import type { Submission } from '../../judge/change.ts';
import { targetsIn } from '../../judge/change.ts';
import type { Base } from '../../judge/gates/gate.ts';
import type { Judgement } from '../../judge/judge.ts';
import type { Layer } from '../../judge/stack.ts';
import type { StackOutcome } from '../../judge/stack-discovery.ts';
import type { Committer } from '../../sys/git/commit.ts';
import type { Revision } from '../../sys/git/repository.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Branch } from '../destination.ts';
import { composeMessage, type Helped, type MessageStyle } from './message.ts';
import { hasConventionalHistory, styleOf } from './style.ts';
import { formatTrailer, TRAILER, type Trailer, withVerified } from './trailers.ts';

/** The targets that a layer helps. There is no `outcome` with `done_when: verified`. */
export function helpedBy({ submission, parts }: Layer, outcome: StackOutcome | undefined): Helped[] {
  if (!outcome) return targetsIn(parts).map((before) => ({ before }));
  return submission.targets
    .filter(({ id }) => outcome.effects.has(id))
    .map((before) => ({
      before,
      after: outcome.listing.targets.get(before.id),
      shift: outcome.shifts?.find(({ name }) => name === before.id),
    }));
}

/** Words and makes the commits that land. */
export class Author {
  readonly #committer: Committer;
  readonly #workspace: Workspace;
  readonly #run: string;
  readonly #isHistoryConventional: boolean;

  private constructor(workspace: Workspace, committer: Committer, run: string, isHistoryConventional: boolean) {
    this.#committer = committer;
    this.#workspace = workspace;
    this.#run = run;
    this.#isHistoryConventional = isHistoryConventional;
  }

  static async open(workspace: Workspace, committer: Committer, run: string): Promise<Author> {
    return new Author(workspace, committer, run, await hasConventionalHistory(workspace.template.project));
  }

  get style(): MessageStyle {
    return styleOf(this.#workspace.current.loop.spec, this.#isHistoryConventional);
  }

  /** `branch` as the judge needs it. */
  baseOf(branch: Branch, tip: Revision): Base {
    const messageFor: Base['messageFor'] = (layer, outcome) => this.#messageFor(layer, outcome, branch);
    return { name: branch.name, tip, since: branch.repair?.base, messageFor };
  }

  #messageFor(layer: Layer, outcome: StackOutcome | undefined, branch: Branch): string {
    const { author, waived, assignment, message: earlier } = layer.submission;
    const trailers: Trailer[] = [
      [TRAILER.run, this.#run],
      ...(author.kind === 'person' ? [[TRAILER.person, author.name] satisfies Trailer] : []),
      ...waived.map((name): Trailer => [TRAILER.waived, name]),
      ...(branch.trailers ?? []),
    ];
    // A repair is judged against the base, so its counts would be those of the whole pull request.
    const repaired = branch.repair && [{ before: { id: assignment?.target.id ?? '', record: {} } }];
    const others = (repaired || !outcome ? [] : targetsIn(layer.parts))
      .filter(({ id }) => !outcome?.effects.has(id))
      .map((before) => ({ before, after: outcome?.listing.targets.get(before.id) }));
    const message =
      earlier ??
      composeMessage(
        this.style,
        repaired ?? helpedBy(layer, outcome),
        trailers,
        repaired && 'repair the change to',
        others,
      );
    return branch.isLoopsOwn ? withVerified(message, layer.revision.tree) : message;
  }

  /** A merge with the files of `head` alone, which lets that take the place of `earlier` with no force push. */
  supersede(earlier: string, head: Revision, signal: AbortSignal): Promise<string> {
    const subject = `Merge the earlier commits of ${this.style.slug}, made again on the new base`;
    const message = withVerified(`${subject}\n\n${formatTrailer([TRAILER.loop, this.style.slug])}`, head.tree);
    return this.#committer.commit(
      this.#workspace.template.git.with({ signal }),
      head.tree,
      [head.commit, earlier],
      message,
    );
  }

  /** Commits the trees that were judged, signed if the user signs. */
  async commit(
    { stack: { tip, layers }, outcome }: Judgement,
    branch: Branch,
    signal: AbortSignal,
  ): Promise<Map<Submission, string>> {
    const git = this.#workspace.template.git.with({ signal });
    const commits = new Map<Submission, string>();
    let parent = tip.commit;
    for (const layer of layers) {
      parent = await this.#committer.commit(git, layer.revision.tree, parent, this.#messageFor(layer, outcome, branch));
      commits.set(layer.submission, parent);
    }
    return commits;
  }
}
