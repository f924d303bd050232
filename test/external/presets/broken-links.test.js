import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { commitAll, discover, generatePreset, outcomesOf, runPreset, workerFor } from '../../support/node-project.js';
import { createProject } from '../../support/project.js';

/** A server on loopback that answers `/404` with 404, and so on. */
async function statusServer() {
  const server = createServer(({ url }, response) => response.writeHead(Number(url.slice(1, 4))).end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

const page = (link) => `# A page\n\nIt has some text.\n\nSee [the guide](${link}) for more.\n`;

test('a mended link lands; one that is hidden or still fails does not; a failing server is left to a person', async () => {
  const site = await statusServer();
  const attempts = {
    'moved.md': ['sed -i s#/404#/200# "$id"', 'resolved'],
    'docs/[a] file.md': ['sed -i s/old/guide/ "$id"', 'resolved'],
    'anchor.md': ['sed -i s/#set-up/#setup/ "$id"', 'resolved'],
    'deleted.md': ['rm "$id"', 'guard "keep_code" failed'],
    'unlinked.md': [`sed -i 's/See .* for/See the guide for/' "$id"`, 'guard "keep_links" failed'],
    'swapped.md': ['sed -i s#/410#/503# "$id"', 'still present'],
    'excluded.md': ['sed -i s#/404#/404/private# "$id"', 'hides a finding'],
    'ignored.md': ['echo 404 >.lycheeignore', 'setting changed'],
    'down.md': [':', 'blocked'],
  };
  const project = createProject({
    'lychee.toml': 'max_retries = 0\nexclude = ["/private"]\n',
    'docs/guide.md': `# Guide\n\n## Setup\n\n[Home](/moved.md) and [more](${site}/200#drawn-by-a-script)\n`,
    'docs/[a] file.md': page('old.md'),
    'anchor.md': page('docs/guide.md#set-up'),
    'swapped.md': page(`${site}/410`),
    'down.md': page(`${site}/503`),
    ...Object.fromEntries(
      ['moved', 'excluded', 'ignored', 'deleted', 'unlinked', 'CHANGELOG'].map((name) => [
        `${name}.md`,
        page(`${site}/404`),
      ]),
    ),
  });
  await commitAll(project);
  await generatePreset(project, 'broken-links', { worker: workerFor(attempts) });

  const { outcomes, landed } = await runPreset(project);
  expect(outcomes).toEqual(outcomesOf(attempts));
  expect(landed).toEqual(['anchor.md', 'docs/[a] file.md', 'moved.md']);

  project.write('lychee.toml', 'max_retries = "none"');
  expect(await discover(project)).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('lychee.toml') });
}, 240_000);
