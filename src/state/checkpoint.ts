export interface StepResult {
  ok: boolean;
  value: unknown;
  /** For a failure: short and stable. */
  symptom?: string;
  /** For a failure: what the next try should know. */
  detail?: string;
  /** For an agent's step: what a later step can continue. */
  conversation?: string;
}

/** A finished step, or a part of one. */
export interface Checkpoint {
  key: string;
  step: string;
  iterations?: string;
  result: StepResult;
  /** In a checkout: a commit of its files as they stood. */
  snapshot?: string;
}
