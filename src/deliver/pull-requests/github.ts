import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandRunner } from '../../spec/commands/runner.ts';
import { EXIT, LoopError, OutageError } from '../../sys/errors.ts';
import type { Variables } from '../../sys/processes/environment.ts';
import { formatDuration } from '../../sys/text/duration.ts';
import { indent, oneLine, printable } from '../../sys/text/phrases.ts';

const REQUEST_MS = 120_000;
/** GitHub asks for a second between requests that write. */
const WRITE_GAP_MS = 1000;
const LONGEST_WAIT_MS = 15 * 60_000;
const MAX_WAITS = 5;
/** What gh exits with when it has no login. */
const EXIT_NO_LOGIN = 4;
const ALLOW_ESCAPES = '--allow-escape-sequences';

export interface Response {
  status: number;
  /** By name in lower case. */
  headers: Map<string, string>;
  body: string;
}

/** Reads the output of `gh api --include`. Undefined if there was no answer. */
export function parseResponse(output: string): Response | undefined {
  const [, status, head = '', body = ''] =
    /^HTTP\/\S+ (\d+)[^\n]*\n((?:[^\r\n]+\r?\n)*)(?:\r?\n)?(.*)$/s.exec(output) ?? [];
  const fields = [...head.matchAll(/^([\w-]+): (.*?)\r?$/gm)];
  const headers = new Map(fields.map(([, name = '', value = '']) => [name.toLowerCase(), value]));
  return status ? { status: Number(status), headers, body } : undefined;
}

/** How long GitHub wants to be left alone, if this answer is a rate limit. */
export function rateLimitMs({ status, headers, body }: Response, now: number): number | undefined {
  if (status !== 403 && status !== 429) return undefined;
  if (headers.has('retry-after')) return Number(headers.get('retry-after')) * 1000;
  if (headers.get('x-ratelimit-remaining') === '0')
    return Math.max(WRITE_GAP_MS, Number(headers.get('x-ratelimit-reset')) * 1000 - now);
  return status === 429 || /rate limit/i.test(body) ? 60_000 : undefined;
}

/** GitHub has answered, and the answer is no. */
export class GitHubRefusal extends LoopError {
  readonly status: number;

  constructor(what: string, { status, body }: Response) {
    const advice = /not permitted to create/.test(body)
      ? 'Turn on "Allow GitHub Actions to create and approve pull requests" in the settings of the repository.'
      : 'Check with "gh auth status" that the login may read the repository and write its pull requests.';
    super(`GitHub answered ${status} to ${what}: ${oneLine(body, 500)}\n  ${advice}`, EXIT.needsPerson);
    this.status = status;
  }
}

/** One repository's REST API, through `gh`. Requests go one at a time, and what they send goes by stdin. */
export class GitHub {
  readonly #runner: CommandRunner;
  readonly #cwd: string;
  readonly #env: Variables;
  readonly #onWait: (text: string) => void;
  #lastWriteAt = 0;

  /** `remoteUrl` says which repository, unless GH_REPO does. */
  constructor(runner: CommandRunner, cwd: string, remoteUrl: string, onWait: (text: string) => void) {
    const isHosted = /^(https?|ssh):\/\/|^[\w.-]+@/.test(remoteUrl);
    this.#runner = runner;
    this.#cwd = cwd;
    this.#env = {
      GH_REPO: process.env.GH_REPO || (isHosted ? remoteUrl : undefined),
      GH_FORCE_TTY: undefined,
      CLICOLOR_FORCE: undefined,
    };
    this.#onWait = onWait;
  }

  async text(path: string, signal: AbortSignal): Promise<string> {
    return (await this.#request('GET', path, undefined, signal)).body;
  }

  async get<Reply>(path: string, signal: AbortSignal): Promise<Reply> {
    return JSON.parse(await this.text(path, signal)) as Reply;
  }

  /** Every page of a list. `pick` takes from a page what is to be kept. */
  async list<Page, Item>(path: string, pick: (page: Page) => Item[], signal: AbortSignal): Promise<Item[]> {
    const items: Item[] = [];
    for (let page = 1; ; page++) {
      const paged = `${path}${path.includes('?') ? '&' : '?'}per_page=100&page=${page}`;
      const { body, headers } = await this.#request('GET', paged, undefined, signal);
      items.push(...pick(JSON.parse(body) as Page));
      if (!headers.get('link')?.includes('rel="next"')) return items;
    }
  }

  async write<Reply>(method: 'POST' | 'PATCH', path: string, fields: object, signal: AbortSignal): Promise<Reply> {
    await sleep(Math.max(0, this.#lastWriteAt + WRITE_GAP_MS - Date.now()), undefined, { signal });
    const { body } = await this.#request(method, path, JSON.stringify(fields), signal).finally(() => {
      this.#lastWriteAt = Date.now();
    });
    return JSON.parse(body) as Reply;
  }

  async #request(method: string, path: string, input: string | undefined, signal: AbortSignal): Promise<Response> {
    const what = `${method} ${path.split('?')[0] || 'the repository'}`;
    const endpoint = `repos/{owner}/{repo}${path && '/'}${path}`;
    const args = ['api', '--include', '--method', method, endpoint, ...(input ? ['--input', '-'] : [])];
    for (let waits = 0; ; waits++) {
      const options = { cwd: this.#cwd, env: this.#env, timeoutMs: REQUEST_MS, input, signal };
      const { stdout, exitCode, failure = '' } = await this.#runner.tryProgram('gh', args, options);
      // A newer gh holds back a coloured log, and an older one does not know the option.
      if (failure.includes(ALLOW_ESCAPES) && !args.includes(ALLOW_ESCAPES)) {
        args.push(ALLOW_ESCAPES);
        continue;
      }
      const response = parseResponse(stdout);
      if (!response && (exitCode === EXIT_NO_LOGIN || /not on PATH|git remotes/.test(failure)))
        throw new LoopError(
          `land.to: pull_requests needs gh, logged in to this repository's host:\n${indent(printable(failure))}`,
          EXIT.usage,
        );
      if (!response || response.status >= 500)
        throw new OutageError(`GitHub did not answer ${what}: ${oneLine(failure, 300)}`);
      if (response.status < 300) return response;

      const waitMs = rateLimitMs(response, Date.now());
      if (waitMs === undefined) throw new GitHubRefusal(what, response);
      const limit = `GitHub's rate limit lasts another ${formatDuration(Math.ceil(waitMs / 1000) * 1000)}`;
      if (waitMs > LONGEST_WAIT_MS || waits >= MAX_WAITS)
        throw new LoopError(`${limit}. The next run carries on.`, EXIT.unfinished);
      this.#onWait(`${limit}, so it waits.`);
      await sleep(waitMs, undefined, { signal });
    }
  }
}
