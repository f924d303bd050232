import { describe, expect, it } from 'vitest';
import { todoLoop } from '../../support/loops.js';
import { until } from '../../support/project.js';
import { caught, keptText, runSteps, say, serve, stepsLoop } from '../../support/steps.js';

const over = (http, reading = {}) => ({ for_each: { in: { http, ...reading }, do: [say('$LOOP_VAR_ITEM')] } });

describe('an HTTP source', () => {
  it('sends its method, headers and body, with values as data', async () => {
    const text = 'a&b=c/../"d" #e';
    const { url, requests } = await serve(() => ({ body: { data: { jobs: [{ id: 1 }] } } }));
    const select = { select: 'data.jobs' };
    const steps = [
      { run: 'cat text', save: 'text' },
      { run: `echo ${url}`, save: 'base' },
      over({ url: '{{vars.base}}/{{vars.text}}?q={{vars.text}}', headers: { 'X-Target': '{{target.id}}' } }, select),
      over({ url, body: { terms: ['{{vars.text}}'], limit: 5 } }, select),
      over({ url, method: 'put', headers: { 'Content-Type': 'text/csv' }, body: 'id\n{{target.id}}' }, select),
    ];
    expect((await runSteps(steps, { text })).out).toEqual(Array(3).fill('{"id":1}'));
    const encoded = encodeURIComponent(text);
    expect(requests).toMatchObject([
      { method: 'GET', url: `/${encoded}?q=${encoded}`, headers: { 'x-target': 'a' } },
      {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ terms: [text], limit: 5 }),
      },
      { method: 'PUT', headers: { 'content-type': 'text/csv' }, body: 'id\na' },
    ]);
  });

  it('reads each format, and follows pages and redirects', async () => {
    const routes = {
      'GET /csv': { body: '\uFEFFid\r\n007\r\n' },
      'GET /jsonl': { body: '{"n":1}\n' },
      'GET /lines': { body: 'x\ny\n' },
      'GET /old': { status: 301, headers: { location: '/1' } },
      'GET /1': { body: [1, 2], headers: { link: '</9>; rel="last", </2>; rel="next"' } },
      'GET /2': { body: [3], headers: { link: '</1>; rel="prev"' } },
      'POST /search': { status: 303, headers: { location: '/2' } },
    };
    const { url } = await serve((request) => routes[`${request.method} ${request.url}`] ?? { status: 404 });
    const { out } = await runSteps([
      ...['csv', 'jsonl', 'lines'].map((format) => over(`${url}/${format}`, { format })),
      over(`${url}/old`),
      over({ url: `${url}/search`, body: 'q' }),
    ]);
    expect(out).toEqual(['{"id":"007"}', '{"n":1}', 'x', 'y', '1', '2', '3', '3']);
  });

  it('takes a failed request for an error, and never for an empty or a shorter list', async () => {
    const elsewhere = await serve(() => ({ body: [] }));
    const routes = {
      '/page': { body: [1], headers: { link: '</broken>; rel="next"' } },
      '/broken': { status: 500, body: 'page two broke' },
      '/html': { body: '<html>' },
      '/empty': { status: 204 },
      '/away': { status: 302, headers: { location: elsewhere.url } },
      '/drop': { hangUp: true },
      '/denied': { status: 403, body: [] },
    };
    const { url } = await serve((request) => routes[request.url]);
    const { out, symptom } = await runSteps([
      ...['page', 'html', 'empty', 'away', 'drop'].map((path) => caught(over(`${url}/${path}`))),
      over(`${url}/denied`),
    ]);
    const causes = ['page two broke', '<html>', 'An empty list is written', elsewhere.url, 'closed'];
    expect(out).toEqual(causes.map((cause) => expect.stringContaining(cause)));
    expect(symptom).toBe(`GET ${url}/denied gave HTTP 403`);
    expect(elsewhere.requests).toEqual([]);
  });

  it('sends a body again only where the redirect asks for that', async () => {
    const { url, requests } = await serve((request) =>
      request.url === '/list' ? { body: [] } : { status: Number(request.url.slice(1)), headers: { location: '/list' } },
    );
    await runSteps([
      ...[301, 302, 307, 308].map((status) => over({ url: `${url}/${status}`, body: ['q'] })),
      over({ url: `${url}/302`, method: 'PUT', body: ['q'] }),
    ]);
    const followed = requests.filter((request) => request.url === '/list');
    expect(followed.map(({ method, body, headers }) => [method, body, headers['content-type']])).toEqual([
      ...Array(2).fill(['GET', '', undefined]),
      ...['POST', 'POST', 'PUT'].map((method) => [method, '["q"]', 'application/json']),
    ]);
  });

  it('asks nothing more, for any target, until Retry-After has passed', async () => {
    const { url, requests } = await serve(() => ({ status: 429, headers: { 'retry-after': '3600' } }));
    const project = todoLoop(['a', 'b'], { steps: [over(url)] });
    const running = project.cli(['run']);
    let said = '';
    running.all.on('data', (chunk) => {
      said += chunk;
    });
    await until(() => said.includes('next round in'));
    await project.cli(['stop']);
    await running;
    expect(said).toMatch(/next round in (1h|59m)/);
    expect(requests).toHaveLength(1);
  });

  it('does not charge the target for an outage', async () => {
    const statuses = [429, 502, 503, 504, 200];
    const { url } = await serve(() => ({ status: statuses.shift(), body: [1] }));
    const project = stepsLoop([over(url)]);
    expect((await project.attempt()).out).toEqual(['1']);
    expect(project.outcomes('a')).toEqual(['infra', 'infra', 'infra', 'infra', 'resolved']);
  });
});

describe('a secret', () => {
  const TOKEN = 'zqxjkv+wpfg/"hm&bycd';
  const request = (url) => ({ url: `${url}?key={{env.TOKEN}}`, headers: { Authorization: 'Bearer {{env.TOKEN}}' } });

  it("reaches the server and later steps, and not even in part the run's files, stdout or stderr", async () => {
    const { url, requests } = await serve(({ url: path, headers: { authorization } }) => {
      if (path.startsWith('/echo')) return { body: [authorization, path] };
      // A message quotes 200 characters of this, which end inside the token.
      if (path.startsWith('/long')) return { body: { x: '.'.repeat(178) + authorization } };
      return { status: 401, body: `${authorization} is not valid for ${path}` };
    });
    const project = stepsLoop([
      over(request(`${url}/echo`)),
      caught(over(request(`${url}/long`))),
      { run: 'printf %s "$TOKEN" | head -c 8; sleep 0.1; printf %s "$TOKEN" | tail -c +9', save: 'halves' },
      caught({ run: 'printf "%0192d$TOKEN" 0', parse: 'json' }),
      caught({ run: 'echo "$TOKEN" >&2; false' }),
      over(request(`${url}/denied`)),
    ]);
    const { out, stderr, report, symptom } = await project.attempt({ env: { TOKEN } });

    expect(requests[0].headers.authorization).toBe(`Bearer ${TOKEN}`);
    expect(new URL(requests[0].url, url).searchParams.get('key')).toBe(TOKEN);
    expect(out.slice(0, 2)).toEqual([`Bearer ${TOKEN}`, requests[0].url]);
    expect(symptom).toContain('HTTP 401');
    expect(keptText(project)).toContain('Bearer [secret] is not valid');
    expect(keptText(project) + stderr + JSON.stringify(report)).not.toMatch(/zqxj|bycd/);
  });

  it('must be set before any step runs', async () => {
    const { url } = await serve(() => ({ body: [] }));
    const project = stepsLoop([say('ran'), over(request(url))]);
    expect(await project.run()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('need TOKEN') });
    expect(project.exists('out')).toBe(false);
  });
});
