import * as z from 'zod';

export const ledgerRowSchema = z.looseObject({
  ts: z.string().optional().describe('When it happened: ISO 8601, in UTC. Rows count in file order, not by time.'),
  target: z
    .union([z.string().min(1), z.number(), z.boolean()])
    .optional()
    .describe("The target's id. A row without it names the target by the loop's identity key."),
  outcome: z
    .string()
    .nullish()
    .meta({
      description: 'Absent means failed. An outcome that create-loop does not know has no effect.',
      examples: [
        'failed',
        'relapsed',
        'blocked',
        'resolved',
        'progressed',
        'escalated',
        'tried',
        'reset',
        'held',
        'approved',
        'rejected',
        'started',
        'waiting',
        'infra',
        'interrupted',
      ],
    }),
  symptom: z.unknown().optional().describe('What is still wrong, worded alike each time so that repeats add up.'),
  reason: z.unknown().optional().describe('Why a person is needed.'),
});
