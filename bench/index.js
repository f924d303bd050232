import { cpus } from 'node:os';

const NAMES = [
  'shell-loop',
  'landing',
  'check',
  'attempts',
  'scale',
  'steps',
  'checkouts',
  'caches',
  'backlog',
  'numbers',
  'report',
  'commands',
  'repositories',
  'fleet',
];

const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !NAMES.includes(name));
if (unknown.length > 0) {
  console.error(`There is no benchmark named ${unknown.join(' or ')}. Choose from: ${NAMES.join(', ')}.`);
  process.exit(2);
}

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0].model}`);
for (const name of asked.length > 0 ? asked : NAMES) await (await import(`./${name}.js`)).default();
