import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import Handlebars from 'handlebars';

const ASSET = /\/templates\/.*\.(css|js)$/;
// Without another ending, Vite would process an asset as a style sheet or a script.
const AS_TEXT = '.as-text';

/** A Vite plugin that gives src its imports from templates/ as the build does: precompiled, or as text. */
export const templateImports = {
  name: 'template-imports',
  enforce: 'pre',
  resolveId: (source, importer) => (ASSET.test(source) ? resolve(dirname(importer), source) + AS_TEXT : undefined),
  load(id) {
    if (id.endsWith('.hbs')) {
      return `export default ${Handlebars.precompile(readFileSync(id, 'utf8'), { noEscape: true })}`;
    }
    if (id.endsWith(AS_TEXT)) {
      return `export default ${JSON.stringify(readFileSync(id.slice(0, -AS_TEXT.length), 'utf8'))}`;
    }
  },
};
