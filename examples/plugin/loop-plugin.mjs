// @ts-check
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** @type {import('create-loop').Agent} */
const titler = {
  name: 'titler',
  program: fileURLToPath(new URL('titler.mjs', import.meta.url)),
  help: { install: 'chmod +x titler.mjs', login: 'nothing, since it has no account' },
  supports: { max_turns: 'none', budget_usd: 'none' },
  invoke: ({ args }) => ({ args }),
  reader: () => (event) =>
    event.kind === 'answer' ? [{ type: 'text', text: String(event.text) }, { type: 'done' }] : [],
};

/** @type {import('create-loop').Plugin} */
export default ({ z, stepKind, success }) => ({
  agents: [titler],
  steps: [
    stepKind({
      name: 'write_file',
      fields: { write_file: z.strictObject({ path: z.string(), text: z.string() }) },
      example: { write_file: { path: 'out/{{target.id}}', text: '{{last.value}}' } },
      compile({ write_file: fields }, compiler) {
        const path = compiler.template(['write_file', 'path'], fields.path);
        const text = compiler.template(['write_file', 'text'], fields.text);
        return async (context) => {
          const file = resolve(context.stage.attempt.cwd, path(context));
          await mkdir(dirname(file), { recursive: true });
          await writeFile(file, text(context));
          return success(file);
        };
      },
    }),
  ],
});
