import type { PlacedProblem } from '../../spec/problems.ts';
import type { Agent } from '../agents/agent.ts';
import type { FieldPath, Runnable, StepKind } from './kind.ts';

export interface CompileOptions {
  /** Where the steps are in the spec. */
  path: FieldPath;
  kinds: ReadonlyMap<string, StepKind>;
  agents: ReadonlyMap<string, Agent>;
  /** Whether there are plugins that have not been loaded, so that an unknown kind or agent may be theirs. */
  isPartial: boolean;
  /** The run's `budget_usd`. */
  budgetUsd?: number;
  readFile(name: string): string;
}

/** Steps that are ready to run, if there are no errors. */
export interface Program {
  run: Runnable;
  /** Whether it has an `approve` step. */
  asksApproval?: boolean;
  /** Whether any step's value may be read without that step being told to save or parse it. */
  readsValues?: boolean;
  errors: PlacedProblem[];
  warnings: PlacedProblem[];
  /** `errors` is complete once these have settled. */
  pendingValidations: Promise<unknown>[];
  /** Every step's label by its fingerprint, in the order written. */
  labels: Map<string, string>;
  /** The agent of each agent step, with its `program` if it names one. */
  agents: { agent: Agent; program?: string }[];
  /** The environment variables that hold secrets. */
  secrets: Set<string>;
}
