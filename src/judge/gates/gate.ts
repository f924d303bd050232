import type { CommandContext } from '../../spec/commands/context.ts';
import type { Loop } from '../../spec/loop.ts';
import type { Revision } from '../../sys/git/repository.ts';
import type { CleanCheckout, Visit } from '../../workspace/clean-checkout.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { ChangedFile } from '../guards/guard.ts';
import type { Hooks } from '../hooks.ts';
import type { Objection, Refusal } from '../refusal.ts';
import type { Layer, Stack } from '../stack.ts';
import type { StackDiscovery, StackOutcome } from '../stack-discovery.ts';
import type { TestRuns } from '../test-runs.ts';

/** The branch that changes are judged for. */
export interface Base {
  /** Tells it from the other branches of a run. */
  name: string;
  tip: Revision;
  /** What progress is measured from, if that is not the tip. */
  since?: Revision;
  /** The message that a layer would be committed with. There is no `outcome` with `done_when: verified`. */
  messageFor?(layer: Layer, outcome: StackOutcome | undefined): string;
}

/** All that a gate may use. */
export interface GateEnv {
  loop: Loop;
  base: Base;
  context: CommandContext;
  signal: AbortSignal;
  workspace: Workspace;
  clean: CleanCheckout;
  tests: TestRuns;
  hooks: Hooks;
  /** Undefined with `done_when: verified`, where discovery says nothing of a change. */
  discovery?: StackDiscovery;
  /** Asks a question once while the branch stays where it is. */
  once<Answer>(question: unknown[], ask: () => Promise<Answer>): Promise<Answer>;
}

/** The gates of one change share these, and each is made only if a gate asks for it. */
export interface LayerEnv extends GateEnv {
  /** The clean checkout of the change, with whatever an earlier gate has left in it. */
  visit(): Promise<Visit>;
  files(): Promise<ChangedFile[]>;
}

/** A gate that is `skipped` had nothing to look at, and so does not vouch for the change. An outage is thrown. */
export type Ruling<Why = Objection> = 'passed' | 'skipped' | Why;

interface Described {
  /** What a waiver, a success criterion and a report call it. */
  id: string;
  /** What it asks of a change, in Markdown, as that would follow "it". */
  describe(): string;
}

/** Judges each change at its own commit. */
export interface ChangeGate extends Described {
  scope: 'change';
  /** It only reads the changed files, so it is asked even after a refusal, and the worker hears of every fault at once. */
  isCheap?: boolean;
  judge(layer: Layer, env: LayerEnv): Promise<Ruling<Refusal>>;
}

/** Judges changes together, at the top of their stack. */
export interface StackGate extends Described {
  scope: 'stack';
  /** `isAlone` means that a refusal will count against one part, with no more splitting. */
  judge(stack: Stack, env: GateEnv, isAlone: boolean): Promise<Ruling>;
}

/** Anything that can refuse a change. */
export type Gate = ChangeGate | StackGate;
