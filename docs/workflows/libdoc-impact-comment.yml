# Posts the report of libdoc-impact.yml. It runs from the default branch, and never checks out the pull request.
# Replace OWNER/libdoc with libdoc's repository.
name: Impact comment
on:
  workflow_run:
    workflows: [Impact]
    types: [completed]
permissions:
  actions: read
  pull-requests: write
concurrency:
  group: libdoc-impact-${{ github.event.workflow_run.head_repository.id }}-${{ github.event.workflow_run.head_branch }}
jobs:
  comment:
    if: github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.conclusion == 'success'
    runs-on: ubuntu-latest
    steps:
      - uses: OWNER/libdoc@main
        with:
          step: comment
