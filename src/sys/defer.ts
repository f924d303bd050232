export type Defer = (cleanUp: () => unknown) => void;

/** Runs `body`, and then the clean-ups that it deferred, the latest first. */
export async function withCleanUps<Result>(body: (defer: Defer) => Promise<Result>): Promise<Result> {
  const cleanUps: (() => unknown)[] = [];
  try {
    return await body((cleanUp) => cleanUps.push(cleanUp));
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}
