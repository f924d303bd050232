import { requestVerify } from '../work/verify-channel.ts';
import { textPrinter } from './output.ts';

export default async function verify(): Promise<number> {
  const { exit, text } = await requestVerify(process.env.LOOP_RESULT_FILE);
  textPrinter().line(text);
  return exit;
}
