import { type ControlRequest, sendRequest } from '../engine/control/requests.ts';
import type { LocateOptions } from '../spec/locate.ts';
import { findStore } from '../state/find-store.ts';
import { EXIT } from '../sys/errors.ts';
import { textPrinter } from './output.ts';

/** `pause`, `resume`, `stop` and `budget` differ only in the request that they send. */
export default async function control(
  name: string | undefined,
  request: ControlRequest,
  { repo }: LocateOptions,
): Promise<number> {
  textPrinter().line(await sendRequest(await findStore(name, { repo }), request));
  return EXIT.done;
}
