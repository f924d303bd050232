import { hasFormat } from '../../spec/formats.ts';
import { landOf } from '../../spec/land.ts';
import { hasCommand } from '../../spec/runtime.ts';
import type { Spec } from '../../spec/schema.ts';
import { code, inline } from '../../sys/text/markdown.ts';
import { describeGuard } from '../interview/plain-words.ts';

/** What a change must pass, in order. */
export function gatesInForce(spec: Spec): { id: string; describe(): string }[] {
  const { protect, guards = [], checks, verify, done_when } = spec.runtime;
  const gates = [
    [
      'protect',
      `leaves ${protect.map((glob) => `${code(glob)}, `).join('')}the loop's own spec, doc and driver untouched`,
    ],
    ...guards.map((guard) => [guard.name, describeGuard(guard)]),
    ...checks
      .filter(hasCommand)
      .map(({ name, say, paths }) => [
        name,
        `passes the check ${code(name)}${paths ? `, for ${paths.map(code).join(', ')}` : ''}${say ? `: ${inline(say)}` : ''}`,
      ]),
    ['verify', verify && 'passes `verify` for each target that it fixes'],
    [
      'discovery',
      done_when === 'gone' &&
        (hasFormat(spec)
          ? "lowers the number of its targets' findings, gives no other target more, and adds no syntax error"
          : "takes its target off discovery's list"),
    ],
    ['hooks', landOf(spec).hooks && "passes the project's pre-commit and commit-msg hooks"],
    ['tests', spec.local_proxy_command && 'passes the tests'],
  ];
  return gates.flatMap(([id, text]) => (text ? { id: String(id), describe: () => text } : []));
}
