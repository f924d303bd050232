import { mkdirSync, writeFileSync } from 'node:fs';

const { id, company } = JSON.parse(process.env.LOOP_VAR_ROW);
mkdirSync('letters', { recursive: true });
writeFileSync(`letters/${encodeURIComponent(id)}.txt`, `Welcome, ${company}\n`);
