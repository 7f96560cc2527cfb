name: mnemotest
description: Measures an agent-memory store, and writes a step summary, annotations and reports. Needs cargo.

inputs:
  driver:
    description: The shell command that starts the store's driver. Without it or `mapping`, existing results are reported.
    default: ""
  mapping:
    description: In place of a driver, the TOML file that maps a server.
    default: ""
  options:
    description: Further options of `mnemotest check`, separated by spaces, such as `--edition 2 --profile quick`.
    default: ""
  results:
    description: The results file, or a folder of them. A driver's results are written to this file.
    default: mnemotest-results.json
  only:
    description: The id prefixes to measure, separated by spaces.
    default: ""
  compare:
    description: An earlier results file.
    default: ""
  fail-on:
    description: What fails the step, which is `finding`, `worse` (with `compare`) or `none`. Errors always do.
    default: finding
  reports:
    description: The folder for scorecard.html, scorecard.md, mnemotest.sarif and badge.svg.
    default: mnemotest-reports

runs:
  using: composite
  steps:
    - name: Build mnemotest
      shell: bash
      run: |
        cargo install --locked --path "$GITHUB_ACTION_PATH/../../.." --root "$RUNNER_TEMP/mnemotest" \
          --features cli,sqlite-bundled,postgres,redis
    - name: Measure
      if: inputs.driver != '' || inputs.mapping != ''
      shell: bash
      env:
        DRIVER: ${{ inputs.driver }}
        MAPPING: ${{ inputs.mapping }}
        OPTIONS: ${{ inputs.options }}
        RESULTS: ${{ inputs.results }}
        ONLY: ${{ inputs.only }}
      run: |
        read -ra prefixes <<<"${ONLY//$'\n'/ }"
        read -ra options <<<"${OPTIONS//$'\n'/ }"
        options+=(--fail-on none --json "$RUNNER_TEMP/mnemotest/results.json")
        for prefix in "${prefixes[@]}"; do options+=(--only "$prefix"); done
        if [ -n "$MAPPING" ]; then options+=(--mapping "$MAPPING"); fi
        if [ -n "$DRIVER" ]; then options+=(-- bash -c "$DRIVER"); fi
        rm -f "$RUNNER_TEMP/mnemotest/results.json"
        # If there are results, the next step gives their exit code, after it has reported them.
        "$RUNNER_TEMP/mnemotest/bin/mnemotest" check "${options[@]}" ||
          [ -s "$RUNNER_TEMP/mnemotest/results.json" ]
        cp "$RUNNER_TEMP/mnemotest/results.json" "$RESULTS"
    - name: Report
      shell: bash
      env:
        RESULTS: ${{ inputs.results }}
        COMPARE: ${{ inputs.compare }}
        FAIL_ON: ${{ inputs.fail-on }}
        REPORTS: ${{ inputs.reports }}
      run: |
        if [ -d "$RESULTS" ]; then arguments=("$RESULTS"/*.json); else arguments=("$RESULTS"); fi
        if [ -n "$COMPARE" ]; then arguments+=(--compare "$COMPARE"); fi
        mkdir -p "$REPORTS"
        "$RUNNER_TEMP/mnemotest/bin/mnemotest" report "${arguments[@]}" --fail-on "$FAIL_ON" \
          --html "$REPORTS/scorecard.html" --markdown "$REPORTS/scorecard.md" \
          --sarif "$REPORTS/mnemotest.sarif" --badge "$REPORTS/badge.svg"
