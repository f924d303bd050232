// The demo's second rung, where you would put an agent. It imports each name that ESLint found undefined in one file.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { env } from 'node:process';

const read = (path) => readFileSync(path, 'utf8');
const { file, findings } = JSON.parse(read(env.LOOP_TARGET_FILE));

const names = new Set(findings.filter(({ rule }) => rule === 'no-undef').map(({ message }) => message.split("'")[1]));
const imports = [...names].flatMap((name) => {
  const source = readdirSync('src').find((each) => new RegExp(`^export \\w+ ${name}\\b`, 'm').test(read(`src/${each}`)));
  return source ? `import { ${name} } from './${source}';\n` : [];
});
if (imports.length > 0) writeFileSync(file, `${imports.join('')}\n${read(file)}`);
