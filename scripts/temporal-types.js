// Fetches what tsc needs to check src/work/temporal where test/tools is not installed. Installing the SDK would add a native
// library and a bundler, so this only unpacks the packages that declare its types, as test/tools locks them.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';

// tsconfig.json names this folder too.
const FOLDER = 'node_modules/.cache/temporal-types';
const DECLARES_TYPES = /^node_modules\/(@temporalio\/(?!core-bridge).*|@grpc\/grpc-js|long|nexus-rpc|protobufjs)$/;

const lock = JSON.parse(readFileSync('test/tools/package-lock.json', 'utf8'));
const packages = Object.entries(lock.packages)
  .filter(([path]) => DECLARES_TYPES.test(path))
  .map(([path, { version }]) => ({ path, name: path.split('node_modules/').at(-1), version }));

async function unpackAll() {
  const tarballs = join(FOLDER, 'tarballs');
  mkdirSync(tarballs, { recursive: true });
  const specifiers = new Set(packages.map(({ name, version }) => `${name}@${version}`));
  await execa('npm', ['pack', '--prefer-offline', '--loglevel=error', '--pack-destination', tarballs, ...specifiers]);
  for (const { path, name, version } of packages) {
    const tarball = join(tarballs, `${name.replace('@', '').replace('/', '-')}-${version}.tgz`);
    mkdirSync(join(FOLDER, path), { recursive: true });
    await execa('tar', ['-xzf', tarball, '-C', join(FOLDER, path), '--strip-components=1']);
  }
  rmSync(tarballs, { recursive: true });
}

const stamp = join(FOLDER, 'unpacked.json');
if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== JSON.stringify(packages)) {
  rmSync(FOLDER, { recursive: true, force: true });
  await unpackAll();
  writeFileSync(stamp, JSON.stringify(packages));
}
