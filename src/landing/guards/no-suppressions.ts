import type { FileVersion, Guard } from './guard.ts';

const SUPPRESSION =
  /eslint-disable|@ts-(ignore|nocheck|expect-error)|\bnoqa\b|type: ignore|mypy: ignore-errors|#!?\[allow\(|shellcheck disable|go:build ignore/g;

const countIn = (version?: FileVersion): number => version?.text.match(SUPPRESSION)?.length ?? 0;

export const noSuppressions: Guard = (files) =>
  files
    .filter(({ before, after }) => countIn(after) > countIn(before))
    .map(({ path }) => ({ file: path, text: `silences a tool in ${path}` }));
