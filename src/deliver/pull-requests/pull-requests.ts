import type { CommandContext } from '../../spec/commands/context.ts';
import { landOf } from '../../spec/land.ts';
import type { Journal } from '../../state/journal/writer.ts';
import type { Ledger } from '../../state/ledger/ledger.ts';
import { ledgerStatus } from '../../state/ledger/standings.ts';
import type { Target } from '../../state/target.ts';
import { EXIT, LoopError, OutageError } from '../../sys/errors.ts';
import type { Revision } from '../../sys/git/repository.ts';
import type { Lander } from '../carry-over.ts';
import type { Delivery, DeliveryState } from '../delivery.ts';
import { type Branch, type Destination, type Judged, MAIN, type Repair } from '../destination.ts';
import { ForgeRefusal } from '../forges/forge.ts';
import { TRAILER } from '../messages/trailers.ts';
import { type Grant, grantRoom, inLastHour, type Room } from '../room.ts';
import type { Leftover } from './body.ts';
import { type Connection, catchUp, connect } from './connection.ts';
import { labellingAt } from './labels.ts';
import { listBase, listingsOf, staysListed } from './listings.ts';
import { PullRequestPlan } from './plan.ts';
import { HiddenPull, publishPullBranch } from './publish.ts';
import { isUnsent, type PullBranch } from './pull-branch.ts';
import { filesOf, recoverPullBranch } from './recover.ts';
import type { Upstream } from './upstream.ts';

/** How long a branch that the forge has refused is left, in a run that goes on. */
const SET_ASIDE_MS = 15 * 60_000;

/** What the last look at the forge found. */
interface Known {
  connection: Connection;
  base: Revision & { name: string };
  plan: PullRequestPlan;
  context: CommandContext;
}

interface SetAside {
  why: string;
  until: number;
  needsPerson: boolean;
}

function repairOf({ stage, fork, files, feedback, pull, listings }: PullBranch): Repair | undefined {
  if (stage !== 'repair') return undefined;
  const targets = pull?.record.targets.flatMap((id) => listings?.before.targets.get(id) ?? []) ?? [];
  const task =
    '## This attempt\n\nThe change for this target is already made here, and is in a pull request. Keep it, and answer what follows.\n';
  return { base: fork, files, targets, feedback: [task, ...feedback.map(({ text }) => text)].join('\n') };
}

/** `land.to: pull_requests`: each group of targets has a branch on the base, and verdicts come from the base. */
export class PullRequests implements Destination, Delivery {
  readonly isApart = true;
  readonly delivery = this;
  readonly #lander: Lander;
  readonly #journal: Journal;
  readonly #ledger: Ledger;
  readonly #upstream: Upstream;
  readonly #room?: Room;
  /** How many pull requests it may open. */
  #granted = 0;
  /** By the name of the branch. */
  readonly #setAside = new Map<string, SetAside>();
  #connection?: Connection;
  #last?: Known;
  #isCurrent = false;

  constructor(lander: Lander, journal: Journal, ledger: Ledger, upstream: Upstream, room?: Room) {
    this.#lander = lander;
    this.#journal = journal;
    this.#ledger = ledger;
    this.#upstream = upstream;
    this.#room = room;
  }

  get refusal(): string | undefined {
    return [...this.#setAside.values()].find(({ needsPerson }) => needsPerson)?.why;
  }

  get #known(): Known {
    if (!this.#last) throw new LoopError('The base is not known, since the forge has not answered.', EXIT.needsPerson);
    return this.#last;
  }

  async tip(): Promise<Revision> {
    return this.#known.base;
  }

  /** Rebuilds all that it knows from the forge and git, so that a lost ledger or a crash loses nothing. */
  async sync(context: CommandContext, signal: AbortSignal): Promise<void> {
    const measuring = { lander: this.#lander, context, signal };
    if (this.#isCurrent) {
      if (staysListed(this.#lander)) await listBase(this.#known.base, measuring);
      return;
    }
    const { workspace } = this.#lander.judge;
    const { max_files: maxFiles, max_open: maxOpen } = landOf(workspace.current.loop.spec);
    this.#journal.show({ type: 'doing', text: 'reading its pull requests' });
    this.#connection ??= await this.#connect(signal);
    const connection = this.#connection;
    const { forge, remote } = connection;
    const standings = new Map(this.#ledger.standings.entries());
    const told = [...standings.values()].flatMap(({ pull }) => (pull?.state === 'open' ? Number(pull.number) : []));
    const { base, pushed } = await catchUp(connection, told, signal);
    const { targets } = await listBase(base, measuring);
    const pulls = connection.pulls.all([...targets.keys(), ...standings.keys()]);
    const unsent = await remote.heads('unsent', signal);
    const taken = new Set([...pulls.map(({ name }) => name), ...pushed.keys(), ...unsent.keys()]);

    const around = {
      ...measuring,
      forge,
      base,
      branchOf: (name: string) => this.#branchNamed(name),
      warn: (text: string) => this.#journal.caveat(text),
    };
    const pullBranches: PullBranch[] = [];
    for (const name of taken) {
      const own = pulls.filter((each) => each.name === name);
      const pull = own.find(({ state }) => state === 'open') ?? own.at(-1);
      const found = { name, pull, pushed: pushed.get(name), unsent: unsent.get(name) };
      const isOver = pull && (pull.state !== 'open' || pull.record.reverts);
      const pullBranch = isOver ? undefined : await recoverPullBranch(found, around);
      if (pullBranch) pullBranches.push(pullBranch);
      if (pullBranch && isUnsent(pullBranch)) await remote.keepUnsent(name, pullBranch.head.commit);
      else {
        this.#setAside.delete(name);
        if (found.unsent) await remote.dropUnsent(name);
      }
    }
    const rules = { ...(await labellingAt(workspace, base.commit, signal)), maxFiles, maxOpen, taken };
    this.#last = { connection, base, context, plan: new PullRequestPlan(pulls, pullBranches, rules) };
    this.#isCurrent = true;
  }

  async plan(candidates: Target[]): Promise<void> {
    const { plan } = this.#known;
    plan.plan(candidates);
    const grant = await this.#claim(plan.unopened);
    plan.plan(candidates, grant);
    this.#granted = grant.granted;
  }

  stateOf(id: string): DeliveryState {
    return { ...this.#known.plan.stateOf(id), setAside: this.#setAside.get(this.groupOf(id) ?? '')?.why };
  }

  groupOf(id: string): string | undefined {
    return this.#known.plan.groupOf(id)?.name;
  }

  current(id: string): Target | undefined {
    const pullBranch = this.#known.plan.pullBranchOf(id);
    const onBase = this.#lander.judge.listings.latest(MAIN)?.listing;
    const listing = pullBranch?.stage === 'repair' ? pullBranch.listings?.before : pullBranch?.listings?.after;
    return (listing ?? onBase)?.targets.get(id);
  }

  branchFor(id: string): Branch {
    const pullBranch = this.#known.plan.pullBranchOf(id);
    return {
      ...this.#branchNamed(this.groupOf(id) as string),
      repair: pullBranch && repairOf(pullBranch),
      trailers: pullBranch?.feedback.map(({ cause }) => [TRAILER.repairs, cause]),
    };
  }

  /** Trouble with one pull request holds up no other. */
  async publish(signal: AbortSignal): Promise<boolean> {
    const { plan, connection, context } = this.#known;
    const publisher = { ...connection, lander: this.#lander, context, signal, fateOf: this.#fateOf };
    // After an outage it is not known which requests took effect.
    this.#isCurrent = false;
    const isDue = ({ name }: PullBranch): boolean => (this.#setAside.get(name)?.until ?? 0) <= Date.now();
    const due = [...plan.pullBranches.values()].filter(isUnsent).filter(isDue);
    const toOpen = due.filter(({ pull, head, fork }) => !pull && head.commit !== fork.commit);
    const noRoom = toOpen.splice(this.#granted);
    const unsent = due.filter((each) => !noRoom.includes(each));
    // They count from now, since a crash would hide which of them were opened.
    if (toOpen.length > 0) await this.#claim(0, toOpen.length);
    let outage: OutageError | undefined;
    for (const pullBranch of unsent) {
      const { name, pull } = pullBranch;
      this.#journal.show({ type: 'doing', text: `pushing ${connection.remote.branchOf(name)}` });
      try {
        const done = await publishPullBranch(pullBranch, plan.labelOf(pullBranch), publisher);
        await connection.remote.dropUnsent(name);
        this.#setAside.delete(name);
        if (done) this.#journal.inform(done);
      } catch (error) {
        if (error instanceof OutageError) outage ??= error;
        else if (error instanceof ForgeRefusal) {
          const why = `${error.message}\nIts verified changes are kept for the next run.`;
          const needsPerson = !pull && !(error instanceof HiddenPull);
          this.#setAside.set(name, { why, until: Date.now() + SET_ASIDE_MS, needsPerson });
          this.#journal.caveat(`${pull?.url ?? connection.remote.branchOf(name)} is set aside. ${why}`);
        } else {
          await this.#claim(0);
          throw error;
        }
      }
    }
    if (outage) throw outage;
    return unsent.length > 0;
  }

  /** Asks for room for `wanted` more pull requests, and takes that of those which it is `opening`. */
  async #claim(wanted: number, opening = 0): Promise<Grant> {
    const own = this.#known.connection.pulls.all().filter(({ record }) => !record.reverts);
    const claim = {
      wanted,
      open: own.filter(({ state }) => state === 'open').length + opening,
      openedAt: [...inLastHour(own.map(({ createdAt }) => createdAt)), ...Array<number>(opening).fill(Date.now())],
    };
    return this.#room?.(claim) ?? grantRoom(landOf(this.#lander.judge.workspace.current.loop.spec), claim);
  }

  readonly #fateOf = (id: string, { name }: PullBranch): Leftover['fate'] => {
    const { plan } = this.#known;
    const other = plan.pullBranchOf(id);
    if (ledgerStatus(id, this.#ledger.standings.of(id), this.#lander.judge.workspace.current.loop.spec) !== 'open')
      return 'person';
    const hasIt =
      other?.pull?.record.targets.includes(id) || other?.listings?.helped.some(({ before }) => before.id === id);
    return hasIt && other?.name !== name ? 'elsewhere' : 'later';
  };

  #connect(signal: AbortSignal): Promise<Connection> {
    const { runner, template, current } = this.#lander.judge.workspace;
    const { project: git, lfsStorage } = template;
    const onWait = (text: string): void => this.#journal.inform(text);
    return connect({ git, runner, spec: current.loop.spec, upstream: this.#upstream, lfsStorage, onWait }, signal);
  }

  #branchNamed(name: string): Branch {
    const pullBranch = (): PullBranch | undefined => this.#known.plan.pullBranches.get(name);
    return {
      name,
      isLoopsOwn: true,
      tip: async () => pullBranch()?.head ?? this.#known.base,
      accept: async (_, head, signal) => {
        await this.#add(name, pullBranch(), head, signal);
        return { outcome: 'done' };
      },
    };
  }

  async #add(
    name: string,
    old: PullBranch | undefined,
    { listing, ...head }: Judged,
    signal: AbortSignal,
  ): Promise<void> {
    const { base, plan, context, connection } = this.#known;
    await this.#lander.judge.workspace.copyToProject(head.commit, signal);
    await connection.remote.keepUnsent(name, head.commit);
    const { fork = base, feedback = [], answered = [] } = old ?? {};
    const known = { before: old?.listings?.before, after: listing };
    plan.pullBranches.set(name, {
      ...old,
      name,
      fork,
      head,
      stage: old?.stage === 'repair' ? 'done' : 'new',
      feedback: [],
      answered: [...answered, ...feedback.map(({ cause }) => cause)],
      listings: await listingsOf({ name, fork, head }, { lander: this.#lander, context, signal }, known),
      files: await filesOf(this.#lander, fork, head, signal),
    });
  }
}
