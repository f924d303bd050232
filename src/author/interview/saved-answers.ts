import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { privateFolder } from '../../sys/files/private-folder.ts';
import { publish } from '../../sys/files/publish.ts';
import { hashOf } from '../../sys/text/hash.ts';
import { parseJson, toJson } from '../../sys/text/json.ts';

const savedAnswersSchema = z.object({
  answers: z.record(z.string(), z.unknown()),
  /** The name of the preset that it started from. */
  preset: z.string().optional(),
  /** The questions that were completed, including those that were skipped and so have no answer. */
  finished: z.array(z.string()),
});

/** The saved answers of an unfinished interview. */
export type SavedAnswers = z.output<typeof savedAnswersSchema>;

/** The draft's path. It is outside the project, so that an abandoned interview leaves nothing there. */
function draftPath(root: string): string {
  const name = `${hashOf(root, 16)}.json`;
  return join(privateFolder('drafts'), name);
}

/** The saved draft, or undefined if it is missing or damaged. */
export function loadSavedAnswers(root: string): SavedAnswers | undefined {
  try {
    return savedAnswersSchema.parse(parseJson(readFileSync(draftPath(root), 'utf8')));
  } catch {
    return undefined;
  }
}

export function saveAnswers(root: string, draft: SavedAnswers): void {
  const path = draftPath(root);
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  publish(path, `${toJson(draft, 2)}\n`, { mode: 0o600 });
}

export function discardDraft(root: string): void {
  if (loadSavedAnswers(root)) rmSync(draftPath(root));
}
