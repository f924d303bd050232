# A loop in a loop: every locale in every size. Kill it halfway, and the next run does only the rest.
version: 2
root: ..
loop_name: Build every banner
loop_slug: nested
goal: Every banner is built for each locale and size.
motivation: One design is six files.
target_scope: The designs that have no manifest in out/
target_discovery_command: for design in designs/*; do [ -e "out/${design#*/}.json" ] || echo "${design#*/}"; done
target_identity_key: line
success_criteria: The manifest lists six files
human_only_blockers: []
evidence_sources: []
fail_condition_rule: 3 failures on the same (target, symptom) pair
write_mode: worker_owned_writes
runtime:
  steps:
    - run: mkdir -p out
    - for_each:
        in: [en, de]
        as: locale
        parallel: 2
        do:
          - for_each:
              in: { range: [200, 800, 200] }
              as: width
              do:
                - run: |
                    file=out/$LOOP_VAR_LOCALE-$LOOP_VAR_WIDTH-$LOOP_TARGET_ID
                    sed "s/WIDTH/$LOOP_VAR_WIDTH/; s/LOCALE/$LOOP_VAR_LOCALE/" "designs/$LOOP_TARGET_ID" >"$file"
                    echo "$file"
      save: files
    - run: echo "$LOOP_VAR_FILES" >"out/$LOOP_TARGET_ID.json"
