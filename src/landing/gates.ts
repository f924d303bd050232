import type { AttemptResult } from '../exec/attempt-result.ts';
import { filesFor, runOnFiles } from '../exec/on-files.ts';
import { EXIT_INFRA } from '../exec/roles.ts';
import type { CommandOptions, CommandResult } from '../exec/runner.ts';
import type { OutputHandlers } from '../exec/shell.ts';
import type { Worktree } from '../git/worktree.ts';
import type { Attempt } from '../journal/attempt.ts';
import type { Loop } from '../spec/loop.ts';
import { protectedAmong } from '../spec/own-files.ts';
import { DiscoveryError, discover, type Listing } from '../targets/discover.ts';
import { oneLine } from '../text/phrases.ts';

/** A commit that asks to land. The worktree holds it, and the attempt has been relocated there. */
export interface Candidate {
  loop: Loop;
  attempt: Attempt;
  worktree: Worktree;
  commit: string;
  files: string[];
  options: CommandOptions & OutputHandlers;
  /** Whether the local proxy passes, by commit. */
  proxyPasses: Map<string, boolean>;
  parent: string;
}

type Gate = (candidate: Candidate) => Promise<AttemptResult | undefined>;

const refusal = (symptom: string, reason: string): AttemptResult => ({
  outcome: 'failed',
  symptom,
  reason: `The change was refused: ${reason}`,
});

function refusalUnlessPassed({ exitCode, timedOut }: CommandResult, what: string): AttemptResult | undefined {
  if (exitCode === 0 && !timedOut) return undefined;
  if (exitCode === EXIT_INFRA) return { outcome: 'infra', symptom: `${what} met an outage` };
  return refusal(`${what} failed`, `${what} ${timedOut ? 'timed out' : `exited ${exitCode}`}.`);
}

/** A discovery where the attempt works. Only this one gets LOOP_TARGET_ID, so that a slow one can narrow itself. */
export async function discoverAt(root: string, loop: Loop, attempt: Attempt): Promise<Listing | DiscoveryError> {
  const { round, writeMode, stateFile } = attempt;
  const context = { targetId: root === loop.root ? undefined : attempt.target.id, round, writeMode, stateFile };
  try {
    return await discover(attempt.runner, loop.spec, { root, context, signal: attempt.signal });
  } catch (error) {
    if (error instanceof DiscoveryError) return error;
    throw error;
  }
}

const leavesProtectedFiles: Gate = async ({ loop, files }) => {
  // A check reads names one a line, so this one would slip past it.
  const unlistable = files.find((file) => file.includes('\n'));
  if (unlistable) return refusal('line break in a file name', `"${oneLine(unlistable)}" has a line break in its name.`);
  const touched = protectedAmong(files, loop);
  if (touched.length === 0) return undefined;
  return refusal('protected file changed', `it changes ${oneLine(touched.join(', '), 500)}, which must stay as it is.`);
};

const passesChecks: Gate = async ({ loop, attempt, files, options }) => {
  for (const check of loop.spec.runtime.checks) {
    const own = filesFor(check, files);
    const isWaived = attempt.waived.includes(check.name);
    attempt.log(`[check ${check.name}]${own.length === 0 ? ' not applicable' : isWaived ? ' waived' : ''}\n`);
    const refused =
      !isWaived &&
      refusalUnlessPassed(await runOnFiles(attempt.runner, check.run, own, options), `check "${check.name}"`);
    if (refused) return refused;
  }
  return undefined;
};

const passesVerify: Gate = async ({ loop, attempt, options }) => {
  const { verify } = loop.spec.runtime;
  if (!verify) return undefined;
  attempt.log('[verify]\n');
  return refusalUnlessPassed(await attempt.runner.run(verify, { ...options, role: 'verify' }), 'verify');
};

const removesTarget: Gate = async ({ loop, attempt, worktree, commit }) => {
  if (loop.spec.runtime.done_when === 'verified') return undefined;
  // It is the commit that lands, not what a check such as a formatter has made of it since.
  await worktree.reset(commit);
  const listing = await discoverAt(worktree.root, loop, attempt);
  if (listing instanceof DiscoveryError) {
    attempt.log(`${listing.message}\n`);
    return refusal('broke discovery', 'discovery fails with it.');
  }
  return listing.targets.has(attempt.target.id)
    ? refusal('still present', 'discovery still lists the target with it.')
    : undefined;
};

/** The proxy is run on the parent only if it fails on the change, and that answer is remembered. */
const keepsProxyPassing: Gate = async ({ loop, attempt, worktree, commit, parent, options, proxyPasses }) => {
  const proxy = loop.spec.local_proxy_command;
  if (!proxy) return undefined;
  const plain = { ...options, role: 'proxy' } as const;
  attempt.log('[local proxy]\n');
  const refused = refusalUnlessPassed(await attempt.runner.run(proxy, plain), 'the local proxy');
  if (refused?.outcome === 'infra') return refused;
  proxyPasses.set(commit, !refused);
  if (refused && !proxyPasses.has(parent)) {
    await worktree.reset(parent);
    const before = await attempt.runner.run(proxy, { ...plain, onStdout: () => {} });
    proxyPasses.set(parent, before.exitCode === 0 && !before.timedOut);
  }
  return proxyPasses.get(parent) ? refused : undefined;
};

/** Cheapest first. */
const GATES = [leavesProtectedFiles, passesChecks, passesVerify, removesTarget, keepsProxyPassing];

/** Why a commit may not land, or undefined if it may. */
export function findObjection(change: Omit<Candidate, 'files' | 'options'>): Promise<AttemptResult | undefined> {
  const { loop, attempt, worktree, commit } = change;
  return attempt.runner.attemptFolders.use(attempt, async ({ context }) => {
    const options = {
      cwd: worktree.root,
      role: 'check' as const,
      context: { ...context, base: change.parent },
      timeoutMs: loop.spec.runtime.timeout,
      signal: attempt.signal,
      onStdout: attempt.log,
    };
    const candidate = { ...change, options, files: await worktree.filesChangedBy(commit) };
    for (const gate of GATES) {
      const objection = await gate(candidate);
      if (objection) return objection;
    }
    return undefined;
  });
}
