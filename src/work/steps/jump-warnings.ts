import type { Step } from './interpret.ts';

type Jumps = Pick<Step, 'label' | 'onFail' | 'onOk'>;

/** The steps that run after `start` has succeeded, if nothing fails. */
function pathOfSuccess(steps: Jumps[], start: number): Set<number> {
  const reached = new Set<number>();
  for (let at = steps[start]?.onOk ?? start + 1; at < steps.length && !reached.has(at); at = steps[at]?.onOk ?? at + 1)
    reached.add(at);
  return reached;
}

/** A step that `on_fail` jumps forward to is usually meant for failures alone. */
export function jumpWarnings(steps: Jumps[]): { index: number; message: string }[] {
  return steps.flatMap(({ onFail }, index) => {
    if (onFail === undefined || onFail <= index || !pathOfSuccess(steps, index).has(onFail)) return [];
    const message = `jumps to "${steps[onFail]?.label}", which also runs after a success. If it should not, put "on_ok: end" on the step before it.`;
    return { index, message };
  });
}
