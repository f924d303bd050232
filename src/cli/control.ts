import { EXIT } from '../errors.ts';
import { type ControlRequest, sendRequest } from '../run/control/requests.ts';
import { findStore } from '../run/find-store.ts';
import { textPrinter } from './output.ts';

/** `pause`, `resume`, `stop` and `budget` differ only in the request that they send. */
export default async function control(name: string | undefined, request: ControlRequest): Promise<number> {
  textPrinter().line(await sendRequest(await findStore(name), request));
  return EXIT.done;
}
