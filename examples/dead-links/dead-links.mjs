import { existsSync, readdirSync, readFileSync } from 'node:fs';

for (const page of readdirSync('docs')) {
  for (const [, link] of readFileSync(`docs/${page}`, 'utf8').matchAll(/\]\(([\w./-]+)\)/g)) {
    if (!existsSync(`docs/${link}`)) console.log(JSON.stringify({ page, link }));
  }
}
