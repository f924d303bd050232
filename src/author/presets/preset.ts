import type { JsonObject } from '../../sys/text/json.ts';

export interface Preset {
  /** As `loadPreset` takes it, so with its value if it was given one. */
  name: string;
  /** The file's answers, without its success criteria. */
  answers: JsonObject;
  /** Proposed success criteria, which the user has to accept. */
  criteria: string[];
  /** The same as the answer to `success_criteria`, with the gates that check each. */
  acceptedCriteria: unknown[];
}
