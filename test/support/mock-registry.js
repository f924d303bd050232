import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { createProject } from './project.js';

const VERSIONS = ['1.0.0', '1.0.1'];

/**
 * An npm registry on loopback, for `{name: {dependencies, isSafe, breaks}}`. Each package has the two versions above.
 * Unless it is safe, the first has an advisory; if it breaks, the second throws.
 */
export async function mockRegistry(packages) {
  const shelf = createProject();
  const registry = { isDown: false };
  const manifestOf = (name, version) => ({ name, version, dependencies: packages[name].dependencies });

  async function tarballOf(name, version) {
    const folder = `${name}-${version}`;
    const isBroken = packages[name].breaks && version !== VERSIONS[0];
    shelf.write(`${folder}/package/package.json`, JSON.stringify(manifestOf(name, version)));
    shelf.write(`${folder}/package/index.js`, isBroken ? 'throw new Error("changed");' : '');
    return (await shelf.exec('tar', ['-czf', '-', '-C', folder, 'package'], { encoding: 'buffer' })).stdout;
  }

  function packumentOf(name) {
    const dist = (version) => ({ tarball: `${registry.url}/${name}/-/${name}-${version}.tgz` });
    const versions = VERSIONS.map((version) => [version, { ...manifestOf(name, version), dist: dist(version) }]);
    return { name, 'dist-tags': { latest: VERSIONS.at(-1) }, versions: Object.fromEntries(versions) };
  }

  const advisories = Object.keys(packages)
    .filter((name) => !packages[name].isSafe)
    .map((name, id) => [
      name,
      [{ id, title: 'Unsafe', url: `https://example.com/${id}`, severity: 'high', vulnerable_versions: '<1.0.1' }],
    ]);

  const server = createServer(async ({ url }, response) => {
    const [, name, , file] = url.split('/');
    if (registry.isDown) response.writeHead(503).end('{}');
    else if (url.endsWith('/advisories/bulk')) response.end(JSON.stringify(Object.fromEntries(advisories)));
    else if (!(name in packages)) response.writeHead(404).end('{}');
    else if (file) response.end(await tarballOf(name, file.slice(name.length + 1, -'.tgz'.length)));
    else response.end(JSON.stringify(packumentOf(name)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  registry.url = `http://127.0.0.1:${server.address().port}`;
  return registry;
}
