# A plugin that adds a step kind, write_file, and an agent, titler.
version: 2
root: ..
loop_name: Give every note a title
loop_slug: titles
goal: Every note has a file of the same name in titles/.
motivation: The index shows titles.
target_scope: The files in notes/
target_discovery_command: for note in notes/*; do [ -s "titles/${note#*/}" ] || echo "${note#*/}"; done
target_identity_key: line
success_criteria: The title file is not empty
human_only_blockers: []
evidence_sources: []
fail_condition_rule: 3 failures on the same (target, symptom) pair
write_mode: worker_owned_writes
runtime:
  uses: ./loop-plugin.mjs
  steps:
    - run: cat "notes/$LOOP_TARGET_ID"
    - agent: { name: titler, prompt: "Give this note a title:\n{{last.value}}" }
    - write_file: { path: "titles/{{target.id}}", text: "{{last.value}}\n" }
