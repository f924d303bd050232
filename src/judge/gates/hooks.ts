import { blame } from '../refusal.ts';
import { passedOutcome } from './discovery.ts';
import type { StackGate } from './gate.ts';

/** `land.hooks`. It comes after discovery, since a commit's message says what that has found. */
export const hooksGate: StackGate = {
  id: 'hooks',
  scope: 'stack',
  describe: () => "passes the project's pre-commit and commit-msg hooks",
  async judge(stack, env) {
    const { base, hooks, once, signal } = env;
    for (const layer of stack.layers) {
      const message = base.messageFor?.(layer, await passedOutcome(stack, env));
      if (message === undefined) return 'skipped';
      const question = ['hooks', layer.submission.key, layer.parent.tree, layer.revision.tree];
      const refused = await once(question, () => hooks.refusalOf(layer, message, signal));
      if (refused) return layer.parts.length > 1 ? refused : blame(layer.parts, refused);
    }
    return 'passed';
  },
};
