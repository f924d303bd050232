import { realpathSync } from 'node:fs';
import { listPresets } from '../author/presets/presets.ts';
import { EXIT } from '../sys/errors.ts';
import { printJson, textPrinter } from './output.ts';

export default function presets({ json }: { json?: boolean }): number {
  const listed = listPresets(realpathSync('.'));
  if (json) {
    printJson({ presets: listed });
    return EXIT.done;
  }
  const { line, paint } = textPrinter();
  const width = Math.max(...listed.map(({ name }) => name.length)) + 2;
  for (const { name, goal, needs, fits } of listed) {
    line(`${fits ? paint('green', '*') : ' '} ${paint('bold', name.padEnd(width))}${goal}`);
    line(`  ${' '.repeat(width)}${paint('dim', `Needs ${needs}.`)}`);
  }
  const fitting = listed.find(({ fits }) => fits);
  line(`\n${fitting ? '* fits this folder.' : 'None fits this folder as it is.'}`);
  line(`Start from one with: ${paint('cyan', `create-loop --preset ${fitting?.name ?? 'NAME'}`)}`);
  return EXIT.done;
}
