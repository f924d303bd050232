import * as z from 'zod';
import { runInBackground } from '../engine/control/background.ts';
import { type ControlRequest, sendRequest } from '../engine/control/requests.ts';
import { refuseInsideAttempt } from '../engine/overrides.ts';
import { loadLoop } from '../spec/loop.ts';
import { text, wholeNumber } from '../spec/primitives.ts';
import { findStore } from '../state/find-store.ts';
import { placeInput, type Tool, tool } from './tool.ts';

async function send({ loop, repo }: { loop?: string; repo?: string }, request: ControlRequest): Promise<object> {
  return { message: await sendRequest(await findStore(loop, { repo }), request) };
}

export const controlTools: Tool[] = [
  tool({
    effect: 'steers',
    name: 'pause',
    description: 'Have a run start nothing new until it is resumed.',
    input: placeInput,
    call: (place) => send(place, { action: 'pause' }),
  }),
  tool({
    effect: 'steers',
    name: 'resume',
    description: 'End a pause, or cancel a pending stop. It starts no run.',
    input: placeInput,
    call: (place) => send(place, { action: 'resume' }),
  }),
  tool({
    effect: 'steers',
    name: 'stop',
    description: 'End a run after the attempts under way.',
    input: {
      ...placeInput,
      now: z.boolean().optional().describe('Interrupt them instead. That does not count as a failure.'),
    },
    call: ({ now, ...place }) => send(place, { action: now ? 'stop_now' : 'stop' }),
  }),
  tool({
    effect: 'steers',
    name: 'budget',
    description: 'Set the rounds that a run has left after the current one.',
    input: { ...placeInput, rounds: wholeNumber(0) },
    call: ({ rounds, ...place }) => send(place, { action: 'set_budget', rounds }),
  }),
];

/** It takes no worker, agent or ledger: those are the spec's. */
export const runTool: Tool = tool({
  name: 'run',
  description:
    "Start a loop's run, if the person asked for one. It returns once the run has begun, and the run goes on after this session. Follow it with status, then report.",
  effect: 'acts',
  input: {
    ...placeInput,
    write_mode: z
      .enum(['diagnostic_only', 'worker_owned_writes'])
      .optional()
      .describe("Narrows the spec's, or gives the person's choice for choose_each_run. It cannot widen."),
    only: z.array(text).min(1).optional().describe('Ids or globs to work on.'),
    limit: wholeNumber(1).optional().describe('The most targets to work on.'),
    max_rounds: wholeNumber(1).optional(),
  },
  call({ loop: name, ...options }) {
    const loop = loadLoop(name);
    refuseInsideAttempt(loop, 'run');
    const flags = Object.entries(options).flatMap(([key, values]) =>
      [values].flat().map((value) => `--${key.replace('_', '-')}=${value}`),
    );
    return runInBackground(loop, flags);
  },
});
