import type { IncomingHttpHeaders } from 'node:http';
import got, { type Got, type NormalizedOptions, RequestError, type Response, type RetryObject } from 'got';
import { EXIT, LoopError, OutageError, UsageError } from '../../sys/errors.ts';
import { formatDuration } from '../../sys/text/duration.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { ForgeRefusal } from './forge.ts';
import { useProxy } from './proxy.ts';

const REQUEST_MS = 120_000;
const LONGEST_WAIT_MS = 15 * 60_000;
const MAX_WAITS = 5;
const MAX_REMEMBERED = 200;

type Query = Record<string, string | number>;

export interface ClientOptions {
  /** The forge, as messages name it. */
  name: string;
  /** What each path is under. */
  url: string;
  token?: string;
  /** What a person can do about a refusal. */
  advise?(status: number, body: string): string | undefined;
  onWait?(text: string): void;
}

interface Answer {
  statusCode: number;
  headers: IncomingHttpHeaders;
  body: unknown;
}

/** How long the forge wants to be left alone, if this answer is a rate limit. */
export function rateLimitMs({ statusCode, headers, body }: Answer, now: number): number | undefined {
  if (statusCode !== 403 && statusCode !== 429) return undefined;
  const [after, reset] = [Number(headers['retry-after']), Number(headers['x-ratelimit-reset'])];
  if (after >= 0) return Math.max(1, after) * 1000;
  if (headers['x-ratelimit-remaining'] === '0' && reset) return Math.max(1000, reset * 1000 - now);
  return statusCode === 429 || /rate limit/i.test(String(body)) ? 60_000 : undefined;
}

/** A forge's REST API. It follows redirects, retries what is safe to repeat, and waits out rate limits. */
export class Client {
  readonly #options: ClientOptions;
  readonly #got: Got;
  /** By URL. GitHub does not count a request whose answer is "not modified" toward its rate limit. */
  readonly #remembered = new Map<string, Answer>();

  constructor(options: ClientOptions) {
    const { token } = options;
    this.#options = options;
    this.#got = got.extend({
      headers: { 'user-agent': 'create-loop', accept: 'application/json', authorization: token && `token ${token}` },
      timeout: { request: REQUEST_MS },
      retry: { methods: ['GET', 'PATCH'], calculateDelay: (retry) => this.#delayBefore(retry) },
      hooks: {
        beforeRequest: [useProxy, (request) => this.#askIfModified(request)],
        afterResponse: [(response) => this.#remember(response)],
      },
    });
  }

  async text(path: string, signal: AbortSignal): Promise<string> {
    return (await this.#send('GET', path, undefined, signal)).body;
  }

  async get<Reply>(path: string, signal: AbortSignal): Promise<Reply> {
    return this.#parse(await this.#send('GET', path, undefined, signal));
  }

  async write<Reply>(method: 'POST' | 'PATCH', path: string, fields: object, signal: AbortSignal): Promise<Reply> {
    return this.#parse(await this.#send(method, path, fields, signal));
  }

  /** Each page of a list. With `key`, a page is an object that has the items under that. */
  async *pages<Item>(path: string, query: Query, signal: AbortSignal, key?: string): AsyncGenerator<Item[]> {
    let [page, seen] = [1, 0];
    try {
      yield* this.#got.paginate<Item[], string>(this.#urlOf(path), {
        signal,
        searchParams: { ...query, page },
        pagination: {
          transform: (response) => [
            (key ? this.#parse<Record<string, Item[]>>(response)[key] : this.#parse<Item[]>(response)) ?? [],
          ],
          // Some of Gitea's lists have a total and no link, and its links may name a host that is not reachable from here.
          paginate({ response: { headers }, currentItems: [items = []] }) {
            seen += items.length;
            const hasMore = headers.link?.includes('rel="next"') || seen < Number(headers['x-total-count']);
            return hasMore && items.length > 0 ? { searchParams: { page: ++page } } : false;
          },
        },
      });
    } catch (error) {
      throw this.#explain(`GET ${path}`, error, signal);
    }
  }

  async list<Item>(path: string, query: Query, signal: AbortSignal, key?: string): Promise<Item[]> {
    const items: Item[] = [];
    for await (const page of this.pages<Item>(path, query, signal, key)) items.push(...page);
    return items;
  }

  #urlOf(path: string): string {
    return `${this.#options.url}${path && '/'}${path}`;
  }

  #send(
    method: 'GET' | 'POST' | 'PATCH',
    path: string,
    json: object | undefined,
    signal: AbortSignal,
  ): Promise<Response<string>> {
    return this.#got(this.#urlOf(path), { method, json, signal }).catch((error: unknown) => {
      throw this.#explain(`${method} ${path || this.#options.url}`, error, signal);
    });
  }

  #parse<Reply>({ body, url }: Response<string>): Reply {
    try {
      return JSON.parse(body) as Reply;
    } catch {
      throw new ForgeRefusal(
        `${url} is not ${this.#options.name}'s API, since its answer is not JSON.\n  Set runtime.land.forge and runtime.land.api_url.`,
      );
    }
  }

  #askIfModified(request: NormalizedOptions): void {
    request.headers['if-none-match'] =
      request.method === 'GET' ? this.#remembered.get(String(request.url))?.headers.etag : undefined;
    if (!request.headers['if-none-match']) delete request.headers['if-none-match'];
  }

  #remember(response: Response): Response {
    const { url, statusCode, headers, body, request } = response;
    const earlier = statusCode === 304 && this.#remembered.get(url);
    if (earlier) return Object.assign(response, { body: earlier.body, headers: earlier.headers });
    if (statusCode === 200 && headers.etag && request.options.method === 'GET') {
      if (this.#remembered.size >= MAX_REMEMBERED) this.#remembered.clear();
      this.#remembered.set(url, { statusCode, headers, body });
    }
    return response;
  }

  /** In milliseconds, or 0 to give up. A request that met a rate limit had no effect, so even a POST is sent again. */
  #delayBefore({ error: { response }, attemptCount, computedValue }: RetryObject): number {
    const waitMs = response && rateLimitMs(response, Date.now());
    if (waitMs === undefined) return computedValue;
    if (waitMs > LONGEST_WAIT_MS || attemptCount > MAX_WAITS) return 0;
    this.#options.onWait?.(`${this.#limitLasts(waitMs)}, so it waits.`);
    return waitMs;
  }

  #limitLasts(ms: number): string {
    return `${this.#options.name}'s rate limit lasts another ${formatDuration(Math.ceil(ms / 1000) * 1000)}`;
  }

  #explain(what: string, error: unknown, signal: AbortSignal): unknown {
    if (signal.aborted) return signal.reason;
    if (!(error instanceof RequestError)) return error;
    const { name, url, advise } = this.#options;
    const { response, code, message } = error;
    if (/CERT|UNABLE_TO_VERIFY/.test(code))
      return new UsageError(
        `The certificate of ${new URL(url).host} is not trusted: ${oneLine(message)}\n  Name your authority's certificate file in NODE_EXTRA_CA_CERTS.`,
      );
    if (!response || response.statusCode < 400 || response.statusCode >= 500)
      return new OutageError(`${name} did not answer ${what}: ${oneLine(message, 300)}`);
    const waitMs = rateLimitMs(response, Date.now());
    if (waitMs !== undefined)
      return new LoopError(`${this.#limitLasts(waitMs)}. The next run carries on.`, EXIT.unfinished);
    const [status, body] = [response.statusCode, String(response.body)];
    const lines = [`${name} answered ${status} to ${what}: ${oneLine(body, 500)}`, advise?.(status, body)];
    return new ForgeRefusal(lines.filter(Boolean).join('\n  '), status);
  }
}
