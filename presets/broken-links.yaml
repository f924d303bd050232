loop_name: Fix broken links
loop_slug: broken-links
goal: Every link in the documentation works.
motivation: A dead link stops the reader just where they wanted to know more.
target_scope: Pages with a link that fails, apart from change logs
# The page, not the link: one edit often mends several.
target_identity_key: file
success_criteria:
  - say: No link in the page is broken, and none is hidden from the checker
    by: [discovery, settings]
  - Each link leads to what it was meant to
  - say: The page keeps its text and its links
    by: [keep_code, keep_links]
human_only_blockers:
  - reason: No link in the page is known to be broken. A server refused or did not answer, or this machine is offline.
    when: '! grep -qE ''"rule": ?"broken-link"'' "$LOOP_TARGET_FILE"'
  - reason: The page is generated, so the fix belongs in its generator.
    when: grep -qsE -- '@generated|DO NOT EDIT' "$LOOP_TARGET_ID"
  - What the link led to is gone, and nothing takes its place.
evidence_sources:
  - The links, under findings in the target's record. Leave those whose rule is unconfirmed-link alone.
  - name: Files that have been renamed
    command: git log --max-count=50 --diff-filter=R --name-status --format=
fail_condition_rule: { threshold: 2, group_by: [target, symptom] }
local_proxy_command: none
write_mode: worker_owned_writes
runtime:
  allow: [git log, git grep]
  isolation: worktree
  guards: [keep_code, no_suppressions, keep_tests, no_junk, keep_links]
