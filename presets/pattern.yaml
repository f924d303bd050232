loop_name: Remove every use of some text
loop_slug: pattern
goal: No file uses the old text any more.
motivation: While the old way and the new are both in use, people copy the old one.
target_scope: Text files that git tracks and that contain the old text, apart from change logs and the loop's own files
target_identity_key: file
success_criteria:
  - say: The file no longer has the text
    by: discovery
  - Each use has been replaced or removed, and not respelled to escape the search
  - say: The file keeps its other code
    by: keep_code
  - say: Tests that passed still pass
    by: tests
human_only_blockers:
  - reason: The file is generated, so the fix belongs in its generator.
    when: grep -qsE -- '@generated|DO NOT EDIT' "$LOOP_TARGET_ID"
  - The use has no replacement, or has to stay for compatibility.
evidence_sources:
  - The lines that have the text, under findings in the target's record
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
write_mode: worker_owned_writes
runtime:
  allow: [git grep]
  isolation: worktree
