/** Starts `task` beside `body`, which may wait for its result or not. If it is still running when that ends, it is aborted. */
export async function withHeadStart<Early, Result>(
  outer: AbortSignal,
  task: (signal: AbortSignal) => Promise<Early>,
  body: (early: Promise<Early>) => Promise<Result>,
): Promise<Result> {
  outer.throwIfAborted();
  const own = new AbortController();
  const abort = (): void => own.abort(outer.reason);
  outer.addEventListener('abort', abort);
  const early = task(own.signal);
  const ended = Promise.allSettled([early]);
  try {
    return await body(early);
  } finally {
    outer.removeEventListener('abort', abort);
    abort();
    await ended;
  }
}
