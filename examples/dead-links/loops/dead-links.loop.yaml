# A loop that only looks. Try: create-loop check --target guide.md:setup.md
version: 2
root: ..
loop_name: Find dead links
loop_slug: dead-links
goal: Every relative link in docs/ leads to a file.
motivation: Readers give up at a dead link.
target_scope: Relative links in docs/*.md
target_discovery_command: node dead-links.mjs
target_identity_key: [page, link]
success_criteria: The file that the link names exists
human_only_blockers: []
evidence_sources:
  - name: The pages that there are
    command: ls docs
fail_condition_rule: 3 failures on the same (target, symptom) pair
write_mode: diagnostic_only
