import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { GuardSetting } from '../../spec/guards.ts';
import type { ChangedFile, GuardContext, Violation } from './guard.ts';

const LIMIT_SECONDS = 60;

export interface NamedViolation extends Violation {
  /** The guard's name. */
  by: string;
}

export interface GuardRequest extends GuardContext {
  guard: Exclude<GuardSetting, { name: 'review' }>;
  files: ChangedFile[];
  /** Whether this guard also refuses a new syntax error. */
  checksSyntax?: boolean;
}

/** Threads that have their grammars loaded, and nothing to do. */
const idle: Worker[] = [];
/** Why a change could not be read, so that the next guard need not wait to find out. */
const failures = new WeakMap<ChangedFile[], string>();

/**
 * What a guard has against a change. It runs in a thread, since nothing else can stop a parser or a regular expression
 * that is stuck on a worker's text.
 */
export async function violationsOf(request: GuardRequest, signal?: AbortSignal): Promise<Violation[]> {
  const failure = failures.get(request.files);
  if (failure) return [{ text: `cannot be checked: ${failure}` }];
  const thread = idle.pop() ?? new Worker(new URL('guards.cjs', import.meta.url), { execArgv: [] });
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), LIMIT_SECONDS * 1000);
  try {
    thread.postMessage(request);
    const [violations] = await once(thread, 'message', {
      signal: AbortSignal.any([limit.signal, signal ?? limit.signal]),
    });
    thread.unref();
    idle.push(thread);
    return violations;
  } catch (error) {
    await thread.terminate();
    signal?.throwIfAborted();
    // Text can exhaust the parser's stack or memory. Any other error is not the change's fault.
    const { name, code, message } = error as NodeJS.ErrnoException;
    if (!/^(?:Abort|Range|Runtime)Error$/.test(name) && code !== 'ERR_WORKER_OUT_OF_MEMORY') throw error;
    failures.set(request.files, limit.signal.aborted ? `reading it took over ${LIMIT_SECONDS} seconds` : message);
    return violationsOf(request);
  } finally {
    clearTimeout(timer);
  }
}
