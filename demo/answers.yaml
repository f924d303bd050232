# Laid over the eslint preset, which has the other answers.
runtime:
  workers:
    - worker: xargs -0 eslint --fix --quiet <"$LOOP_BATCH_IDS"
      batch: all
    - worker: node scripts/add-imports.js
