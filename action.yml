name: libdoc impact
description: Says in a pull request comment what the change can affect, and which tests to run.
inputs:
  step:
    description: >-
      `analyze` in a `pull_request` workflow, which needs no secret and no right to write. `comment` in a `workflow_run`
      workflow that follows it, which reads none of the pull request's code.
    required: true
  directory:
    description: The root to analyse, from the top of the repository.
    default: .
  token:
    description: For `comment`. It must be able to read the run's artifacts and to write to pull requests.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - if: inputs.step != 'analyze' && inputs.step != 'comment'
      shell: bash
      run: echo "::error::The input step must be analyze or comment." && exit 2
    - if: inputs.step == 'analyze'
      shell: bash
      # Not in the checkout, whose Cargo settings the pull request controls.
      working-directory: ${{ github.action_path }}
      run: command -v libdoc || cargo install --locked --path .
    - if: inputs.step == 'analyze'
      shell: bash
      env:
        DIRECTORY: ${{ inputs.directory }}
      run: |
        libdoc -C "$DIRECTORY" impact 'HEAD^1..HEAD' --format markdown >"$RUNNER_TEMP/libdoc-impact.md"
        cat "$RUNNER_TEMP/libdoc-impact.md" >>"$GITHUB_STEP_SUMMARY"
    - if: inputs.step == 'analyze'
      uses: actions/upload-artifact@v4
      with:
        name: libdoc-impact
        path: ${{ runner.temp }}/libdoc-impact.md
        retention-days: 1
        overwrite: true
    - if: inputs.step == 'comment'
      uses: actions/download-artifact@v4
      with:
        name: libdoc-impact
        path: ${{ runner.temp }}/libdoc-impact
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ inputs.token }}
    - if: inputs.step == 'comment'
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
      run: sh "$GITHUB_ACTION_PATH/scripts/post-impact.sh" "$RUNNER_TEMP/libdoc-impact/libdoc-impact.md"
