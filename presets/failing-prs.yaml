# Needs gh, logged in, and the right to push. See docs/presets.md.
loop_name: Fix failing pull requests
loop_slug: failing-prs
goal: Every open pull request of ours passes its checks.
motivation: A red pull request cannot be reviewed or merged, and it grows harder to fix as its base moves on.
target_scope: |
  Open pull requests that we wrote or were assigned, drafts aside, with a failed check run or commit status.

# The two `gh pr list` lines choose the pull requests. Each is then viewed alone, since a list cuts its checks off at 100.
# `gh pr checks` gives the latest run of each check for each event, such as push and pull_request.
target_discovery_command: |
  numbers='if length < 1000 then .[].number else error("A search stops at 1000 pull requests. Narrow it.") end'
  {
    gh pr list --author @me --limit 1000 --json number --jq "$numbers" &&
    gh pr list --assignee @me --limit 1000 --json number --jq "$numbers"
  } | sort -nu | while read -r number; do
    pull=$(gh pr view "$number" --json number,title,state,isDraft,statusCheckRollup \
      --json headRefName,headRefOid,headRepository,headRepositoryOwner --jq '
      select(.state == "OPEN" and (.isDraft | not) and any(.statusCheckRollup[]; (.conclusion // .state) != "SUCCESS"))
      | {number, title, repository: "\(.headRepositoryOwner.login)/\(.headRepository.name)", branch: .headRefName, head: .headRefOid}') || exit
    [ -z "$pull" ] || PULL=$pull gh pr checks "$number" --json workflow,event,name,state,startedAt,link --jq '
      map(select(.state | IN("SUCCESS", "NEUTRAL", "SKIPPED", "EXPECTED", "REQUESTED", "WAITING", "QUEUED", "PENDING", "IN_PROGRESS") | not))
      | map({workflow, event, name, result: .state, startedAt, url: .link}) | sort_by([.workflow, .name, .event])
      | select(. != []) | (env.PULL | fromjson) + {failed: .}' || exit
  done
target_identity_key: number

success_criteria:
  - say: Every check that failed has run again and passed, and no other check fails
    by: verify
  - say: The pull request was not closed or turned into a draft
    by: verify
  - It still does what it set out to do
  - say: No CI configuration was changed, and no test was deleted, skipped or weakened
    by: [no_junk, keep_tests]
  - The fix is new commits on the pull request's branch, with no force-push and no merge of the pull request

# In every command below, exit 75 means that GitHub did not answer. That is "could not tell", never "no".
human_only_blockers:
  - reason: Its branch is in a fork that we cannot push to
    when: |
      locked=$(gh api graphql -F owner='{owner}' -F repo='{repo}' -F number="$LOOP_TARGET_ID" -f query='
        query Fork($owner: String!, $repo: String!, $number: Int!) {
          repository(owner: $owner, name: $repo) {
            pullRequest(number: $number) { isCrossRepository maintainerCanModify headRepository { viewerPermission } }
          }
        }' --jq '.data.repository.pullRequest | .isCrossRepository and (.maintainerCanModify | not)
          and (.headRepository.viewerPermission | IN("WRITE", "MAINTAIN", "ADMIN") | not)') || exit 75
      [ "$locked" = true ]
  - A secret is missing or has expired, or a run needs a person's approval
  - The same check fails on the base branch
  - The fix needs a decision from the author or a reviewer

evidence_sources:
  - name: The logs of the failed GitHub Actions jobs
    command: |
      grep -Eo '/actions/runs/[0-9]+/job/[0-9]+' "$LOOP_TARGET_FILE" | while read -r job; do
        gh run view --job "${job##*/}" --log-failed | tail -n 150 || true
      done
  - name: The description and the comments
    command: gh pr view "$LOOP_TARGET_ID" --json body,comments --jq '.body, (.comments[] | "\n\(.author.login) wrote:\n\(.body)")'
  - name: The diff
    command: gh pr diff "$LOOP_TARGET_ID"

fail_condition_rule: 3 failures on the same (target, symptom) pair
# The fixes are on other branches, so a test of this checkout would say nothing about them.
local_proxy_command: none
write_mode: worker_owned_writes

runtime:
  instructions: |
    To work on one, run `gh pr checkout --detach NUMBER`, fix the cause and commit. The result has to be pushed to the
    `branch` in its record: `git push origin HEAD:BRANCH`, with the fork's URL for `origin` if its `repository` is another.
    Never force the push. Then stop: the loop waits for the checks itself.
  allow:
    [
      git fetch,
      git checkout,
      git add,
      git commit,
      git push,
      gh pr checkout,
      gh pr view,
      gh pr diff,
      gh pr checks,
      gh run view,
    ]
  isolation: scratch
  # GitHub takes a moment to notice a push, and the rounds spent waiting for checks count.
  interval: 30s
  backoff: 30s
  max_rounds: 20
  reopen_on: [head]

  # Just after a push, checks are not running but missing. They get 10 minutes to appear.
  pending: |
    waiting=$(RECORD=$(cat "$LOOP_TARGET_FILE") gh pr view "$LOOP_TARGET_ID" --json state,isDraft,updatedAt,statusCheckRollup --jq '
      .statusCheckRollup as $checks
      | ([env.RECORD | fromjson | .failed[]?.name] - [$checks[] | .name // .context]) as $missing
      | .state != "CLOSED" and (.isDraft | not) and (
          any($checks[]; .conclusion // .state | IN("", "PENDING", "EXPECTED"))
          or (($checks == [] or $missing != []) and now - (.updatedAt | fromdate) < 600))') || exit 75
    [ "$waiting" = true ]

  # A failure that the record does not know of came after the list was made, so the next list should judge it.
  verify: |
    # gh takes a pull request with no checks for an error.
    checks=$(gh pr checks "$LOOP_TARGET_ID" --json workflow,event,name,state,startedAt) ||
      [ "$(gh pr view "$LOOP_TARGET_ID" --json statusCheckRollup --jq '.statusCheckRollup | length')" = 0 ] || exit 75
    problem=$(RECORD=$(cat "$LOOP_TARGET_FILE") CHECKS=${checks:-[]} gh pr view "$LOOP_TARGET_ID" --json state,isDraft,changedFiles --jq '
      def names: map(.name) | unique | join(", ");
      (env.RECORD | fromjson | .failed // [] | map(del(.url))) as $before
      | (env.CHECKS | fromjson | map({workflow, event, name, result: .state, startedAt}) | sort_by([.workflow, .name, .event])) as $checks
      | ($checks | map(select(.result | IN("SUCCESS", "NEUTRAL", "SKIPPED") | not))) as $failed
      | (($before | map({workflow, event, name})) - ($checks | map(select(.result == "SUCCESS") | {workflow, event, name}))) as $unproven
      | if .state == "CLOSED" then "it was closed"
        elif .isDraft then "it was turned into a draft"
        elif .changedFiles == 0 then "it no longer changes anything"
        elif .state == "OPEN" and $failed != [] and $failed != $before then "stale"
        elif $failed != [] then "failing: \($failed | names)"
        elif $unproven != [] then "skipped or never run: \($unproven | names)"
        else "" end') || exit 75
    [ "$problem" != stale ] || { echo "its checks have moved on since the list was made"; exit 75; }
    [ -z "$problem" ] || { echo "$problem"; exit 1; }
