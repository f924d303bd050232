import { confirm } from '@inquirer/prompts';
import { EDGE_CASES, type EdgeCase } from '../../author/interview/edge-cases.ts';
import { exampleOf } from '../../spec/primitives.ts';
import { runtimeSchema } from '../../spec/runtime.ts';
import { askField, commaList } from './field-prompt.ts';
import type { Session } from './session.ts';

export async function askRemedy(
  session: Session,
  { key, question, example: ownExample }: NonNullable<EdgeCase['remedy']>,
): Promise<void> {
  const field = `runtime.${key}`;
  if (key === 'done_when') {
    const dropsOff = await confirm({ message: question, default: session.resolve().valid.runtime[key] !== 'verified' });
    return session.set(field, dropsOff ? undefined : 'verified');
  }
  const example = exampleOf(runtimeSchema.shape[key]);
  await askField(session, field, {
    message: question,
    example: [ownExample ?? example].flat().join(', '),
    ifSkipped: 'to do without',
    ...(Array.isArray(example) && { read: commaList, initial: [session.get(field) ?? []].flat().join(', ') }),
  });
  if (key === 'verify' && session.get(field)) creditVerify(session);
}

/** The question was which command checks the criteria, so those with no gate yet get that one. */
function creditVerify(session: Session): void {
  const criteria = session.resolve().valid.success_criteria;
  const credited = criteria?.map(({ say, by }) => ({ say, by: by.length > 0 ? by : 'verify' }));
  if (credited) session.set('success_criteria', credited);
}

/** Shows the edge cases that apply to this write mode and discovery. A remedy that it may not ask for is only named. */
export async function showEdgeCases(session: Session, mayAsk: (key: string) => boolean): Promise<void> {
  for (const { applies, concern, remedy } of EDGE_CASES) {
    if (!applies(session.resolve().valid)) continue;
    if (!remedy) session.say(concern, 'yellow');
    else if (session.get(`runtime.${remedy.key}`) !== undefined) continue;
    else if (!mayAsk(remedy.key)) session.say(`${concern} See runtime.${remedy.key}.`, 'yellow');
    else {
      await session.once(`runtime.${remedy.key}`, () => {
        session.say(concern, 'yellow');
        return askRemedy(session, remedy);
      });
    }
  }
}
