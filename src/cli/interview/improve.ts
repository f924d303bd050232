import { select } from '@inquirer/prompts';
import type { Trial } from '../../author/interview/trial.ts';
import { median } from '../../measure/numbers/statistics.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import type { Session } from './session.ts';
import { askText } from './text-prompt.ts';

const MAX_ASKED = 5;

async function askAim(subject: string, values: number[]): Promise<{ direction: string; goal?: number }> {
  const direction = await select({
    message: `Which way should ${subject} go?`,
    choices: ['lower', 'higher'],
    default: /cover|score|accura|throughput|ops|per.?sec/i.test(subject) ? 'higher' : 'lower',
  });
  const goal = await askText({
    message: 'What is its goal?',
    hint: `${values.length > 0 ? `It is ${median(values)} now. ` : ''}Leave it empty to go on until nothing more is gained.`,
    validate: (answer) => (Number.isFinite(Number(answer)) ? undefined : 'Give a number with no unit, such as 1300.'),
  });
  return { direction, ...(goal && { goal: Number(goal) }) };
}

/** Asks which way a trial's numbers should go, and how far. Without numbers, it drops an earlier answer. */
export async function askImprove(session: Session, { outputs }: Trial): Promise<void> {
  const numbers = outputs.flatMap((output) => [...(output.numbers ?? [])]);
  if (numbers.length === 0) return session.set('runtime.improve', undefined);
  if (session.get('runtime.improve')) return;
  if (numbers.length > MAX_ASKED) return session.set('runtime.improve', await askAim('each number', []));

  const improve: Record<string, Record<string, unknown>> = {};
  for (const [name, values] of numbers) {
    for (const [key, value] of Object.entries(await askAim(oneLine(name, 60), values)))
      improve[key] = { ...improve[key], [name]: value };
  }
  const lone = Object.entries(improve).map(([key, byName]) => [key, Object.values(byName)[0]]);
  session.set('runtime.improve', numbers.length === 1 ? Object.fromEntries(lone) : improve);
}
