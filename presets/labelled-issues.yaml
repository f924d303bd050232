# Needs gh, logged in, and the right to push. See docs/presets.md.
loop_name: Answer labelled issues with pull requests
loop_slug: labelled-issues
goal: Every open issue with the label has a pull request that closes it, ready for review.
motivation: Small, well-described issues wait for months because nobody gets round to starting them.
target_scope: |
  Open issues with the label below that have no open pull request, ready for review, that would close them.

# The label is named once, on the first line. One that does not exist is an error, not an empty list.
target_discovery_command: |
  label=autofix
  gh api graphql --paginate -F owner='{owner}' -F repo='{repo}' -f label="$label" -f query='
    query LabelledIssues($owner: String!, $repo: String!, $label: String!, $endCursor: String) {
      repository(owner: $owner, name: $repo) {
        label(name: $label) {
          issues(states: OPEN, first: 50, after: $endCursor) {
            pageInfo { hasNextPage endCursor }
            nodes {
              number title lastEditedAt comments { totalCount }
              closedByPullRequestsReferences(first: 100, includeClosedPrs: true) { nodes { url state isDraft changedFiles } }
            }
          }
        }
      }
    }' --jq '
      .data.repository.label // error("The repository has no such label. Create it, or name another in the spec.")
      | .issues.nodes[]
      | {number, title, edited: .lastEditedAt, comments: .comments.totalCount, pull_requests: .closedByPullRequestsReferences.nodes}
      | select(any(.pull_requests[]; .state == "OPEN" and (.isDraft | not) and .changedFiles > 0) | not)'
target_identity_key: number

success_criteria:
  - say: A pull request that is not a draft closes the issue
    by: verify
  - It makes the change that the issue asks for, with a test where one is possible, and the project's tests pass
  - The issue stays open, with its label, and the pull request is left for a person to merge

human_only_blockers:
  - The issue is unclear, or needs a decision about the product or its design
  - Somebody else is working on it, as in a draft pull request
  - It cannot be reproduced, or should not be done

evidence_sources:
  - name: The issue and its comments
    command: gh issue view "$LOOP_TARGET_ID" --json body,comments --jq '.body, (.comments[] | "\n\(.author.login) wrote:\n\(.body)")'

fail_condition_rule: 3 failures on the same (target, symptom) pair
# The changes are on other branches, so a test of this checkout would say nothing about them.
local_proxy_command: none
write_mode: worker_owned_writes

runtime:
  instructions: |
    To work on one, start from the default branch: `git fetch origin HEAD && git checkout --detach FETCH_HEAD`. Make the change
    and commit it. The result has to be pushed: `git push origin HEAD:refs/heads/issue-NUMBER`. Then run
    `gh pr create --head issue-NUMBER` with a title, and with `Closes #NUMBER` in the body. If an earlier attempt left that
    branch or a draft from it, finish that instead.
  allow:
    [
      git fetch,
      git checkout,
      git add,
      git commit,
      git push,
      gh issue view,
      gh pr list,
      gh pr view,
      gh pr create,
      gh pr ready,
    ]
  isolation: scratch
  # GitHub takes a moment to link a new pull request to its issue.
  interval: 15s
  # An edit or a new comment may be the answer that a blocked issue was waiting for.
  reopen_on: [edited, comments]

  # A pull request that was merged before the attempt proves nothing: the issue was open in spite of it.
  # Exit 75 means that GitHub did not answer. That is "could not tell", never "no".
  verify: |
    problem=$(RECORD=$(cat "$LOOP_TARGET_FILE") gh api graphql -F owner='{owner}' -F repo='{repo}' -F number="$LOOP_TARGET_ID" -f query='
      query LinkedPullRequests($owner: String!, $repo: String!, $number: Int!) {
        repository(owner: $owner, name: $repo) {
          issue(number: $number) {
            state stateReason
            closedByPullRequestsReferences(first: 100, includeClosedPrs: true) { nodes { url state isDraft changedFiles } }
          }
        }
      }' --jq '
        [env.RECORD | fromjson | .pull_requests[]? | select(.state == "MERGED")] as $old
        | .data.repository.issue
        | (.closedByPullRequestsReferences.nodes - $old | map(select(.changedFiles > 0 and (.isDraft | not)) | .state)) as $linked
        | if .stateReason == "NOT_PLANNED" then "it was closed as not planned"
          elif any($linked[]; . == "MERGED") then ""
          elif .state == "CLOSED" then "it was closed with no merged pull request"
          elif any($linked[]; . == "OPEN") then ""
          else "no pull request that is ready for review closes it" end') || exit 75
    [ -z "$problem" ] || { echo "$problem"; exit 1; }
