import * as z from 'zod';
import { strictObject, text } from '../../../spec/primitives.ts';
import { messageOf } from '../../../sys/errors.ts';
import { isObject, toJson } from '../../../sys/text/json.ts';
import { oneLine } from '../../../sys/text/phrases.ts';
import { MAX_VALUE_BYTES } from '../command.ts';
import type { StepContext } from '../context.ts';
import type { Compiler, FieldPath } from '../kind.ts';
import { EndAttempt, StepFailure } from '../result.ts';
import { decode } from './formats.ts';
import { retryTime } from './retry-after.ts';

const MAX_PAGES = 1000;
const OUTAGES = [429, 502, 503, 504];

const requestSchema = strictObject({
  url: text,
  method: text
    .toUpperCase()
    .regex(/^[A-Z]+$/, 'is not a method.')
    .optional(),
  headers: z.record(z.string(), z.string()).optional(),
  body: z.unknown().optional(),
});

type Request = z.output<typeof requestSchema>;

export const httpSchema = z.union([text.transform((url): Request => ({ url })), requestSchema]);

/** Compiles each string in a value as a template. Filling in the structure, not its JSON text, prevents injection. */
function compileValue(path: FieldPath, value: unknown, compiler: Compiler): (context: StepContext) => unknown {
  if (typeof value === 'string') return compiler.template(path, value, { secrets: true });
  if (typeof value !== 'object' || value === null) return () => value;
  const parts = Object.entries(value).map(
    ([key, inner]) => [key, compileValue([...path, key], inner, compiler)] as const,
  );
  return (context) =>
    Array.isArray(value)
      ? parts.map(([, part]) => part(context))
      : Object.fromEntries(parts.map(([key, part]) => [key, part(context)]));
}

/** Compiles a URL template. A value at the very start is the base URL; any later value is URL-encoded. */
function compileUrl(path: FieldPath, url: string, compiler: Compiler): (context: StepContext) => string {
  if (!/^(https?:\/\/|\{\{)/i.test(url)) compiler.error(path, 'must start with http:// or https://.');
  const [start = ''] = /^\{\{[^#{}]*\}\}/.exec(url) ?? [];
  const address = compiler.template(path, start, { secrets: true });
  const rest = compiler.template(path, url.slice(start.length), { secrets: true, encode: encodeURIComponent });
  return (context) => address(context) + rest(context);
}

/** The next page or a redirect. Only the same origin is followed, so that a secret header goes nowhere else. */
function nextUrl(response: Response, url: URL, origin: string): URL | undefined {
  const next = response.ok
    ? /<([^>]+)>[^,]*\brel="?next\b/.exec(response.headers.get('link') ?? '')?.[1]
    : response.headers.get('location');
  if (!next) return undefined;
  const target = new URL(next, url);
  if (target.origin === url.origin) return target;
  throw new StepFailure(`${origin} leads to another host`, `It points to ${target.origin}. Put that address in url.`);
}

/** As in a browser, a 303 is followed by a GET, and so is a 301 or 302 that answers a POST. */
function redirected(request: RequestInit, status: number): RequestInit {
  if (status !== 303 && !(request.method === 'POST' && (status === 301 || status === 302))) return request;
  const headers = new Headers(request.headers);
  headers.delete('content-type');
  return { ...request, method: 'GET', headers, body: undefined };
}

async function fetchPages(first: string, init: RequestInit, origin: string): Promise<string[]> {
  let request = init;
  const pages: string[] = [];
  let bytes = 0;
  let url: URL | undefined = new URL(first);
  for (let requests = 1; url; requests++) {
    if (requests > MAX_PAGES) throw new StepFailure(`${origin} has more than 1,000 pages or redirects`);
    const response: Response = await fetch(url, { ...request, redirect: 'manual' });
    const chunks: Uint8Array[] = [];
    for await (const chunk of response.body ?? []) {
      bytes += chunk.length;
      if (bytes > MAX_VALUE_BYTES) throw new StepFailure(`${origin} is larger than 64 MiB`);
      chunks.push(chunk);
    }
    url = response.status < 400 ? nextUrl(response, url, origin) : undefined;
    const symptom = `${origin} gave HTTP ${response.status}`;
    if (response.ok) pages.push(decode(Buffer.concat(chunks), origin));
    else if (OUTAGES.includes(response.status))
      throw new EndAttempt({
        outcome: 'infra',
        symptom,
        retry_at: retryTime(response.headers.get('retry-after'), Date.now()),
      });
    else if (!url) throw new StepFailure(symptom, Buffer.concat(chunks).toString());
    else request = redirected(request, response.status);
  }
  return pages;
}

/** Compiles a request. Messages name it by its URL template, which holds no secret. */
export function compileRequest(
  path: FieldPath,
  request: Request,
  compiler: Compiler,
): { origin: string; pages(context: StepContext): Promise<string[]> } {
  const method = request.method ?? (request.body === undefined ? 'GET' : 'POST');
  const origin = oneLine(`${method} ${request.url}`, 120);
  const url = compileUrl([...path, 'url'], request.url, compiler);
  const headers = compileValue([...path, 'headers'], request.headers ?? {}, compiler);
  const body = compileValue([...path, 'body'], request.body, compiler);
  if (request.body !== undefined && ['GET', 'HEAD'].includes(method))
    compiler.error([...path, 'body'], `cannot go with ${method}.`);

  async function pages(context: StepContext): Promise<string[]> {
    try {
      const sent = new Headers(headers(context) as Record<string, string>);
      const content = body(context);
      const isJson = isObject(content) || Array.isArray(content);
      if (isJson && !sent.has('content-type')) sent.set('content-type', 'application/json');
      const payload = content === undefined || typeof content === 'string' ? content : toJson(content);
      const init = { method, headers: sent, body: payload, signal: context.signal };
      return await fetchPages(url(context), init, origin);
    } catch (error) {
      if (!(error instanceof TypeError) || context.signal.aborted) throw error;
      throw new StepFailure(`${origin} failed`, messageOf(error.cause ?? error));
    }
  }
  return { origin, pages };
}
