import { request } from 'node:http';
import { urlToHttpOptions } from 'node:url';
import type { NormalizedOptions, RequestFunction } from 'got';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Plain HTTP needs no tunnel. The usual agent for it sends the head of one of got's POSTs twice. */
function sendingTo(proxy: URL): RequestFunction {
  const { auth, hostname, port } = urlToHttpOptions(proxy);
  const login = auth ? { 'proxy-authorization': `Basic ${Buffer.from(auth).toString('base64')}` } : {};
  return ({ href, host }, { method, headers }) =>
    request({ hostname, port, method, path: href, headers: { ...headers, ...login, host } });
}

/** A hook that follows HTTPS_PROXY, HTTP_PROXY and NO_PROXY, as gh does and Node does not. It runs again for each redirect. */
export function useProxy(options: NormalizedOptions): void {
  const { href, hostname, protocol } = options.url as URL;
  const proxy = !LOOPBACK.test(hostname) && getProxyForUrl(href);
  options.agent = { https: proxy ? new HttpsProxyAgent(proxy) : undefined };
  options.request = proxy && protocol === 'http:' ? sendingTo(new URL(proxy)) : undefined;
}
