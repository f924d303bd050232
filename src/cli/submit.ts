import { EXIT } from '../sys/errors.ts';
import { requestSubmit } from '../work/submit-channel.ts';
import { textPrinter } from './output.ts';

export default async function submit(): Promise<number> {
  await requestSubmit(process.env.LOOP_RESULT_FILE);
  textPrinter().line('Submitted. The attempt ends here.');
  return EXIT.done;
}
