import type { CommandContext } from '../spec/commands/context.ts';
import { onlyReads } from '../spec/formats.ts';
import type { Loop } from '../spec/loop.ts';
import { RATCHET } from '../spec/runtime.ts';
import type { Shift } from '../state/numbers.ts';
import type { Committer } from '../sys/git/commit.ts';
import { withHeadStart } from '../sys/head-start.ts';
import { toJson } from '../sys/text/json.ts';
import { oneLine } from '../sys/text/phrases.ts';
import { CleanCheckout } from '../workspace/clean-checkout.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { GateRuling } from './ask.ts';
import { askOfLayer, askOfStack, isObjection, objectionAmong, refusalsIn } from './ask.ts';
import type { Part, Submission } from './change.ts';
import { gatesOf } from './gates/built-in.ts';
import { passedOutcome } from './gates/discovery.ts';
import { sparseGate } from './gates/files.ts';
import type { Base, Gate, GateEnv, Ruling } from './gates/gate.ts';
import { Hooks } from './hooks.ts';
import { Listings } from './listings.ts';
import { sift } from './queue/sift.ts';
import type { Objection, Refusal } from './refusal.ts';
import { blame, refusal } from './refusal.ts';
import type { Conflict, Stack } from './stack.ts';
import { StackBuilder } from './stack.ts';
import type { StackOutcome } from './stack-discovery.ts';
import { StackDiscovery } from './stack-discovery.ts';
import { TestRuns } from './test-runs.ts';
import { TestMemory } from './tests/memory.ts';

/** What the gates made of some changes, on one tip. */
export interface Judgement {
  /** What may land. */
  stack: Stack;
  /** Undefined with `done_when: verified`, where discovery says nothing of a change. */
  outcome?: StackOutcome;
  /** With `improve`: what its one change measured, if it got that far. */
  shifts?: Shift[];
  /** The ids of the gates that vouch for it. */
  passed: string[];
  refused: Map<Part, Refusal>;
  /** Those that cannot be stacked with the others, and wait for the next stack. */
  postponed: Submission[];
}

export interface JudgeOptions {
  base: Base;
  context: CommandContext;
  signal: AbortSignal;
}

/** What has been found out on one branch while it has stayed where it is. */
interface Known {
  tip: string;
  loop: Loop;
  discovery?: StackDiscovery;
  answers: Map<string, unknown>;
}

function conflictRefusal({ conflicts }: Conflict): Refusal {
  return refusal('landing conflict', `it conflicts with the branch in ${oneLine(conflicts.join(', '), 500)}.`, {
    code: 'conflict',
  });
}

/** Such a change would most likely spoil its stack, or have what it does to other targets put down to its neighbours. */
const goesAlone = ({ waived, wasRefused = false }: Submission, { spec }: Loop): boolean =>
  wasRefused || waived.includes(RATCHET) || spec.runtime.improve !== undefined;

function onceIn(answers: Map<string, unknown>): GateEnv['once'] {
  return async <Answer>(question: unknown[], ask: () => Promise<Answer>) => {
    const key = toJson(question);
    if (!answers.has(key)) answers.set(key, await ask());
    return answers.get(key) as Answer;
  };
}

/** Decides which changes may land. It knows changes and gates, and no attempt, worker or journal. */
export class Judge {
  readonly workspace: Workspace;
  readonly committer: Committer;
  readonly clean: CleanCheckout;
  readonly listings: Listings;
  readonly tests: TestRuns;
  readonly hooks: Hooks;
  readonly #byBranch = new Map<string, Known>();
  /** What gates have said of single changes, which holds wherever the branch is. */
  #ofLayers: { loop?: Loop; answers: Map<string, unknown> } = { answers: new Map() };

  private constructor(clean: CleanCheckout, committer: Committer, hooks: Hooks, warn: (text: string) => void) {
    this.workspace = clean.workspace;
    this.committer = committer;
    this.clean = clean;
    const memory = new TestMemory(this.workspace.current.loop.root, warn, this.workspace.stateFolder);
    this.listings = new Listings(clean, memory);
    this.tests = new TestRuns(new CleanCheckout(clean.workspace, 'tests'), memory, warn);
    this.hooks = hooks;
  }

  /** `warn` is told what qualifies its judgements, such as a flaky test. */
  static async open(workspace: Workspace, committer: Committer, warn: (text: string) => void): Promise<Judge> {
    const clean = new CleanCheckout(workspace);
    return new Judge(clean, committer, await Hooks.open(clean, workspace.template.project), warn);
  }

  /** The loop's gates as its spec now stands. */
  get gates(): Gate[] {
    const { current, template } = this.workspace;
    const gates = gatesOf(current.loop.spec);
    const firstCommand = gates.findIndex((gate) => gate.scope === 'stack' || !(gate.isCheap || gate.id === 'review'));
    return template.isSparse ? gates.toSpliced(firstCommand, 0, sparseGate) : gates;
  }

  /** A gate's answer may rest on more than the files, so none outlasts a round. */
  forget(): void {
    this.#byBranch.clear();
    this.#ofLayers.answers.clear();
  }

  /** Finds the most of `submissions` that passes as one stack, leaving out the parts that are `dropped` already. */
  async judge(
    submissions: Submission[],
    judging: JudgeOptions,
    dropped = new Map<Part, Refusal>(),
  ): Promise<Judgement> {
    const env = await this.#envFor(judging, true);
    const builder = this.#builderFor(submissions, judging);
    const refused = new Map(dropped);
    const postponed: Submission[] = [];
    const [first] = submissions as [Submission];
    let parts: Part[] = [];
    for (const submission of submissions) {
      if (submission !== first && (goesAlone(first, env.loop) || goesAlone(submission, env.loop))) {
        postponed.push(submission);
        continue;
      }
      const own = submission.parts.filter((part) => !refused.has(part) && (env.discovery?.isNeeded(part) ?? true));
      const stack = await builder.build([...parts, ...own]);
      if (!('conflicts' in stack)) parts = stack.parts;
      else if (parts.length > 0) postponed.push(submission);
      else for (const part of own) refused.set(part, conflictRefusal(stack));
    }

    const passed = new Set<string>();
    // Whenever a part is dropped, what is left starts again at the first gate.
    for (;;) {
      const sifted = await this.#sift(parts, builder, env, passed);
      if (sifted.size === 0) break;
      for (const [part, why] of sifted) refused.set(part, why);
      parts = parts.filter((part) => !refused.has(part));
      passed.clear();
    }
    const stack = (await builder.build(parts)) as Stack;
    for (const { submission } of stack.layers) for (const id of submission.waived) passed.delete(id);
    const outcome = await passedOutcome(stack, env);
    return { stack, outcome, shifts: env.discovery?.shifts, passed: [...passed], refused, postponed };
  }

  /** What the cheap gates have against a change on its own base. It takes a moment, so a worker can wait for it. */
  async screen(submission: Submission, judging: JudgeOptions): Promise<Refusal | undefined> {
    const [layer] = (await this.#builderFor([submission], judging).buildWhatFits()).layers;
    if (!layer || layer.parts.length > 1) return undefined;
    const env = this.#forLayers({ ...this.#tools, ...judging });
    const cheap = this.gates.filter((gate) => gate.scope === 'change').filter(({ isCheap }) => isCheap);
    return refusalsIn(objectionAmong(layer, await askOfLayer(cheap, layer, env), env) ?? 'passed')[0];
  }

  /** What each of `gates` says of one change, in order. A refusal does not stop the rest, unless it leaves them nothing to go by. */
  async *examine(
    submission: Submission,
    judging: JudgeOptions,
    gates = this.gates,
    isAlone = false,
  ): AsyncGenerator<GateRuling> {
    const env = await this.#envFor(
      judging,
      gates.some(({ scope }) => scope === 'stack'),
    );
    const stack = await this.#builderFor([submission], judging).build(submission.parts);
    if ('conflicts' in stack) return yield { gate: gates[0] as Gate, ruling: conflictRefusal(stack) };
    const isUnusable = (ruling: Ruling): boolean => refusalsIn(ruling).some(({ code }) => code === 'unusable');
    const ofChanges = gates.filter((gate) => gate.scope === 'change');
    // The cheap ones on their own, since whoever asks may need no more.
    for (const some of [ofChanges.filter(({ isCheap }) => isCheap), ofChanges.filter(({ isCheap }) => !isCheap)]) {
      for (const asked of stack.layers[0] ? await askOfLayer(some, stack.layers[0], this.#forLayers(env), true) : []) {
        yield asked;
        if (isUnusable(asked.ruling)) return;
      }
    }
    for (const gate of gates.filter((each) => each.scope === 'stack')) {
      const ruling = await askOfStack(gate, stack, env, isAlone);
      yield { gate, ruling };
      if (isUnusable(ruling)) return;
    }
  }

  /** All that `gates` have against one change. */
  async refusalsOf(submission: Submission, judging: JudgeOptions, gates = this.gates): Promise<Refusal[]> {
    const refusals: Refusal[] = [];
    for await (const { ruling } of this.examine(submission, judging, gates)) refusals.push(...refusalsIn(ruling));
    return refusals;
  }

  /** What discovery makes of one change, whatever the gates say. Undefined if it conflicts. */
  async outcomeOf(submission: Submission, judging: JudgeOptions): Promise<StackOutcome | undefined> {
    const stack = await this.#builderFor([submission], judging).build(submission.parts);
    return 'conflicts' in stack ? undefined : passedOutcome(stack, await this.#envFor(judging, true));
  }

  /** Goes through the gates until one refuses some of `parts`, and returns those. It adds to `passed` as it goes. */
  async #sift(parts: Part[], builder: StackBuilder, env: GateEnv, passed: Set<string>): Promise<Map<Part, Refusal>> {
    const siftBy = (
      ask: (stack: Stack, isAlone: boolean) => Promise<Objection | undefined>,
    ): Promise<Map<Part, Refusal>> =>
      sift(parts, async (some, isAlone) => {
        const stack = await builder.build(some);
        return 'conflicts' in stack ? blame(stack.submission.parts, conflictRefusal(stack)) : ask(stack, isAlone);
      });

    const { gates } = this;
    const ofChanges = gates.filter((gate) => gate.scope === 'change');
    const refused = await siftBy(async ({ layers }) => {
      for (const layer of layers) {
        const rulings = await askOfLayer(ofChanges, layer, this.#forLayers(env));
        const objection = objectionAmong(layer, rulings, env);
        if (objection) return objection;
        for (const { gate, ruling } of rulings) if (ruling === 'passed') passed.add(gate.id);
      }
      return undefined;
    });
    if (refused.size > 0 || parts.length === 0) return refused;

    const ofStack = gates.filter((gate) => gate.scope === 'stack');
    const whole = (await builder.build(parts)) as Stack;
    // The tests take longest, so they start beside the other gates, and are called off if one of those refuses.
    const early = onlyReads(env.loop.spec) ? ofStack.find(({ id }) => id === 'tests') : undefined;
    return withHeadStart(
      env.signal,
      async (signal) => early && askOfStack(early, whole, { ...env, signal }, parts.length === 1),
      async (earlyRuling) => {
        for (const gate of ofStack) {
          const sifted = await siftBy(async (stack, isAlone) => {
            const known = gate === early && stack.parts.length === parts.length && (await earlyRuling);
            const ruling = known || (await askOfStack(gate, stack, env, isAlone));
            if (ruling === 'passed') passed.add(gate.id);
            return isObjection(ruling) ? ruling : undefined;
          });
          if (sifted.size > 0) return sifted;
        }
        return new Map();
      },
    );
  }

  #builderFor(submissions: Submission[], { base, signal }: JudgeOptions): StackBuilder {
    return new StackBuilder(this.workspace.template.git.with({ signal }), this.committer, base.tip, submissions);
  }

  async #envFor({ base, context, signal }: JudgeOptions, needsList: boolean): Promise<GateEnv> {
    const { loop, clean } = this.#tools;
    const since = base.since ?? base.tip;
    const known = this.#byBranch.get(base.name);
    const found: Known =
      known?.tip === base.tip.commit && known.loop === loop
        ? known
        : { tip: base.tip.commit, loop, answers: new Map() };
    this.#byBranch.set(base.name, found);
    if (needsList && loop.spec.runtime.done_when === 'gone') {
      const before = await this.listings.at(base.name, since, context, signal);
      // A sample is never reused, or a worker could ask until it was lucky.
      if (found.discovery?.before !== before || before.numbers)
        found.discovery = new StackDiscovery(clean, this.tests.memory, this.listings.numbers, since, before, context);
    }
    return { ...this.#tools, base, context, signal, discovery: found.discovery, once: onceIn(found.answers) };
  }

  #forLayers(env: Omit<GateEnv, 'once'>): GateEnv {
    if (this.#ofLayers.loop !== env.loop) this.#ofLayers = { loop: env.loop, answers: new Map() };
    return { ...env, once: onceIn(this.#ofLayers.answers) };
  }

  get #tools(): Pick<GateEnv, 'loop' | 'workspace' | 'clean' | 'tests' | 'hooks'> {
    const { workspace, clean, tests, hooks } = this;
    return { loop: workspace.current.loop, workspace, clean, tests, hooks };
  }
}
