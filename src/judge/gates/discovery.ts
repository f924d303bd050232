import { DiscoveryError } from '../../measure/command.ts';
import type { Comparison, Measurement, Place } from '../../measure/compare.ts';
import { RATCHET } from '../../spec/runtime.ts';
import { namesFile } from '../../state/target-files.ts';
import { groupBy } from '../../sys/group-by.ts';
import { oneLine, someOf } from '../../sys/text/phrases.ts';
import type { Part } from '../change.ts';
import { targetsIn } from '../change.ts';
import type { Objection, Refusal, RefusalCode } from '../refusal.ts';
import { blame, blameByFile, refusal } from '../refusal.ts';
import type { Layer, Stack } from '../stack.ts';
import type { StackDiscovery, StackOutcome } from '../stack-discovery.ts';
import { filesToProve, noLongerRead } from '../still-read.ts';
import { refusalForRegressions, withdrawFalseCredit } from './discovered-tests.ts';
import type { GateEnv, Ruling, StackGate } from './gate.ts';
import { objectionOfNumbers } from './numbers.ts';

const MAX_NAMED = 10;

const list = (places: Place[]): string => someOf(places, MAX_NAMED, ({ text }) => oneLine(text)).join('; ');
const stillPresent = (why: string): Refusal => refusal('still present', why, { code: 'no_progress' });

/** Without a format: each part must take one of its targets off the list, and not only rename it, move its line or make others. */
function objectionWithoutFormat(
  { parts, layers }: Stack,
  before: Measurement,
  { listing, gains, losses }: Outcome,
  fromRoot: FromRoot,
): Objection | undefined {
  const stillListed = parts.filter(({ targets }) => targets.every(({ id }) => listing.targets.has(id)));
  if (stillListed.length > 0) return blame(stillListed, stillPresent('discovery still lists the target with it.'));
  const claimed = new Set(
    targetsIn(parts).flatMap(({ id }) => (before.targets.has(id) && !listing.targets.has(id) ? id : [])),
  );
  const gone = gains.flatMap((gain) => (gain.kind === 'gone' && claimed.has(gain.id) ? gain : []));
  const alike = [...groupBy(gone, (gain) => gain.alike).values()];
  const isCovered =
    gone.length === claimed.size &&
    alike.every((group) => group.every((gain) => gain.before - gain.after >= group.length));
  if (!isCovered) return stillPresent('discovery lists the same target under a new name or line number with it.');

  const touched = layers.flatMap(({ submission, files }) => (submission.waived.includes(RATCHET) ? [] : files));
  const added = losses.flatMap((loss) => (loss.kind === 'new' ? (listing.targets.get(loss.id) ?? []) : []));
  const places = added.flatMap((target) => {
    const file = touched.map(({ path }) => fromRoot(path)).find((path) => namesFile(target, path));
    return file === undefined ? [] : { file, text: target.id };
  });
  if (places.length === 0) return undefined;
  return refusal('adds targets', `it adds targets in files that it changes: ${list(places)}.`, { code: 'no_progress' });
}

/** With a format, the ratchet: a change's own targets get better, and nothing else gets worse. */
function objectionOfRatchet(
  { layers, parts }: Stack,
  { gains, losses }: Outcome,
  fromRoot: FromRoot,
): Objection | undefined {
  // Where no part has changed the file, the stack must be split to find out which is to blame.
  const object = (
    among: Part[],
    places: Place[],
    symptom: string,
    verb: string,
    code: RefusalCode = 'refused',
  ): Objection => {
    const refuse = (own: Place[]): Refusal => refusal(symptom, `it ${verb}: ${list(own)}.`, { code });
    const blamed = blameByFile(among, places, fromRoot, refuse);
    return blamed.size > 0 ? blamed : refuse(places);
  };
  const fatal = losses.filter((loss) => loss.kind === 'fatal');
  if (fatal.length > 0) return object(parts, fatal, 'adds a fatal finding', 'adds a fatal finding');
  const hidden = losses.filter((loss) => loss.kind === 'hidden');
  if (hidden.length > 0) return object(parts, hidden, 'hides a finding', 'hides what it should fix');

  const added = losses.filter((loss) => loss.kind === 'rule');
  const worse = new Set(losses.flatMap((loss) => (loss.kind === 'total' ? loss.id : [])));
  const better = new Set(gains.map(({ id }) => id));
  const idsOf = (some: Layer[]): Set<string> =>
    new Set(some.flatMap(({ submission }) => submission.targets.map(({ id }) => id)));
  for (const layer of layers) {
    const own = idsOf([layer]);
    const inOwn = added.filter(({ id }) => own.has(id) && worse.has(id));
    if (inOwn.length > 0)
      return object(layer.parts, inOwn, 'more findings', 'adds findings to its own target', 'no_progress');
    if (!targetsIn(layer.parts).some(({ id }) => better.has(id)))
      return blame(layer.parts, stillPresent('its target has no fewer findings with it.'));
  }

  const own = idsOf(layers);
  const elsewhere = added.filter(({ id }) => !own.has(id));
  if (elsewhere.length === 0 || layers.every(({ submission }) => submission.waived.includes(RATCHET))) return undefined;
  const files = [...new Set(elsewhere.flatMap(({ file }) => file ?? []))];
  return refusal('adds findings elsewhere', `it adds findings elsewhere: ${list(elsewhere)}.`, {
    code: 'harms_others',
    files,
  });
}

type Outcome = Comparison & { listing: Measurement };
type FromRoot = (path: string) => string;

/** What discovery has against a stack, given the list before it and the outcome. */
export function objectionTo(
  stack: Stack,
  before: Measurement,
  outcome: Outcome,
  fromRoot: FromRoot,
): Objection | undefined {
  return outcome.listing.coverage
    ? objectionOfRatchet(stack, outcome, fromRoot)
    : objectionWithoutFormat(stack, before, outcome, fromRoot);
}

async function refusalIfUnread(
  { top }: Stack,
  { listing, diff }: StackOutcome,
  { before, base }: StackDiscovery,
  env: GateEnv,
): Promise<Refusal | undefined> {
  const files = await env.once(['unread', top.tree], () =>
    noLongerRead(filesToProve(before, listing, diff), base, top, env),
  );
  if (files.length === 0) return undefined;
  const why = `it hides what it should fix: the tool does not read ${oneLine(someOf(files, MAX_NAMED).join(', '))}.`;
  return refusal('hides a finding', why);
}

export async function judgeByDiscovery(stack: Stack, env: GateEnv, isAlone: boolean): Promise<Ruling> {
  const { discovery, workspace, signal } = env;
  if (!discovery) return 'skipped';
  const first = await discovery.outcomeOf(stack, signal);
  if (first instanceof DiscoveryError)
    return refusal('broke discovery', 'discovery fails with it.', { code: 'unusable', output: first.message });
  if (first.listing.numbers) return objectionOfNumbers(stack, discovery.before, first) ?? 'passed';
  // Running tests again may correct the outcome, so it is asked for anew each time.
  const outcome = async (): Promise<StackOutcome> => (await passedOutcome(stack, env)) as StackOutcome;
  const objectionWith = (known: StackOutcome): Objection | undefined =>
    objectionTo(stack, discovery.before, known, workspace.fromRoot);
  if (first.losses.some(({ kind }) => kind === 'fatal' || kind === 'hidden')) return objectionWith(first) as Objection;

  const regression = await refusalForRegressions(stack, first, discovery, env, isAlone);
  if (regression) return regression;
  const doubt = await withdrawFalseCredit(stack, await outcome(), discovery, env);
  const objection = objectionWith(await outcome());
  if (objection) return doubt && isAlone ? doubt : objection;
  return (await refusalIfUnread(stack, await outcome(), discovery, env)) ?? 'passed';
}

export const discoveryGate = (hasFindings: boolean): StackGate => ({
  id: 'discovery',
  scope: 'stack',
  describe: () =>
    hasFindings
      ? "lowers the number of its targets' findings, gives no other target a new one, and adds no syntax error"
      : "takes its target off discovery's list, and adds none in the files that it changes",
  judge: judgeByDiscovery,
});

/** The outcome of a stack that this gate has passed. Undefined with `done_when: verified`. */
export async function passedOutcome(stack: Stack, { discovery, signal }: GateEnv): Promise<StackOutcome | undefined> {
  const outcome = await discovery?.outcomeOf(stack, signal);
  if (outcome instanceof DiscoveryError) throw outcome;
  return outcome;
}
