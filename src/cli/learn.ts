import { describeWrites, prepareRender, writeLoopFiles } from '../author/artifacts/loop-files.ts';
import { refuseHandEdits } from '../author/artifacts/render.ts';
import { prepareCheck } from '../author/learn/add-check.ts';
import { type LearnOptions, learnFromRefusals } from '../author/learn/learn.ts';
import type { ProposedCheck } from '../author/learn/proposals.ts';
import { type Loop, loadLoop } from '../spec/loop.ts';
import { EXIT } from '../sys/errors.ts';
import { count } from '../sys/text/phrases.ts';
import { interruptibly } from './interruption.ts';
import { proposalLines, trialLines } from './learn-view.ts';
import { inChosenRepository } from './one-repository.ts';
import { isInteractive, printJson, textPrinter, warn } from './output.ts';

const RENDER = 'create-loop render';

type Check = ProposedCheck['check'];

/** The check as the person wants it tried, if at all. Enter alone runs nothing. */
async function askToTry(check: Check, signal: AbortSignal): Promise<Check | undefined> {
  const { select } = await import('@inquirer/prompts');
  const { run, ...sentence } = check;
  const choices = [
    { value: undefined, name: 'Skip it' },
    ...(run ? [{ value: check, name: 'Run this command on past changes, with my rights' }] : []),
    { value: sentence, name: 'Have the agent judge past changes by the sentence alone' },
  ];
  return select<Check | undefined>({ message: 'Try this check?', choices }, { signal });
}

/** Returns whether the person accepted it. Each is written at once, so that Ctrl-C loses none. */
async function offer(
  { specPath, spec }: Loop,
  [proposal, tryOut]: Parameters<LearnOptions['onProposal']>,
  signal: AbortSignal,
): Promise<boolean> {
  const { confirm } = await import('@inquirer/prompts');
  const { line, paint } = textPrinter();
  const check = await askToTry(proposal.check, signal);
  if (!check) return false;
  line(trialLines(await tryOut(check), paint).join('\n'));
  if (!check.run && !spec.runtime.guards?.some(({ name }) => name === 'review'))
    warn('the worker would be told this rule, but only a review guard can enforce it, and this loop has none.');
  if (!(await confirm({ message: 'Add it to the spec?', default: false }, { signal }))) return false;
  const loop = loadLoop(specPath);
  refuseHandEdits(prepareRender(loop), RENDER);
  const prepared = prepareCheck(loop, check);
  const writes = describeWrites(prepared);
  writeLoopFiles(prepared, { force: true });
  line(writes);
  return true;
}

export default async function learn(
  name: string | undefined,
  flags: { agent?: string; stateFile?: string; repo?: string; json?: boolean },
): Promise<number> {
  const whole = loadLoop(name);
  const loop = await inChosenRepository(whole, flags);
  const { line, paint } = textPrinter(flags);
  const canAsk = isInteractive() && !flags.json;
  // Found out later, this would waste the agent's answer.
  if (canAsk) refuseHandEdits(prepareRender(whole), RENDER);
  const proposals: ProposedCheck[] = [];
  let added = 0;
  const refusals = await interruptibly((signal) =>
    learnFromRefusals(loop, {
      ...flags,
      signal,
      onWarning: warn,
      onAsking: (agent, amount) => line(`Asking ${agent}, read-only, about ${count(amount, 'refused attempt')}.`),
      async onProposal(...offered) {
        proposals.push(offered[0]);
        line(['', ...proposalLines(offered[0], paint)].join('\n'));
        if (canAsk && (await offer(loop, offered, signal))) added++;
      },
    }),
  );

  if (refusals === 0) line('No attempt has been refused or rejected, so there is nothing to learn from.');
  else if (proposals.length === 0) line('It has no check to propose.');
  else if (!canAsk)
    line(
      '\nNo proposed command was run, and nothing was written. To try and accept checks, use a terminal, without --json.',
    );
  else
    line(
      added > 0 ? `\nAdded ${count(added, 'check')}. Commit the files before the next run.` : '\nNothing was added.',
    );
  if (flags.json) printJson({ loop: loop.spec.loop_slug, refusals, proposals });
  return EXIT.done;
}
