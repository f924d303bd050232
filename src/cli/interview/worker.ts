import { askField } from './field-prompt.ts';
import type { Session } from './session.ts';

export function askWorker(session: Session): Promise<void> {
  return askField(session, 'runtime.worker', {
    message: 'Which command works on one target?',
    example: 'npx eslint --fix "$LOOP_TARGET_ID"',
    ifSkipped: 'to give it later, with create-loop run --worker',
  });
}
