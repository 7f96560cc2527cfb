# Fails when the newest release of a store differs from docs/scorecard.json.
name: Newest stores

on:
  schedule:
    - cron: "23 4 * * 1"
  workflow_dispatch:

# The job runs packages that nobody has reviewed, so it holds no secret and cannot write.
permissions:
  contents: read

jobs:
  measure:
    runs-on: ubuntu-24.04
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Measure the newest versions
        run: python3 examples/drivers/scorecard.py --newest --jobs 2 --output newest.json
      - if: ${{ !cancelled() && hashFiles('newest.json') != '' }}
        uses: ./.github/actions/mnemotest
        with:
          results: newest.json
          fail-on: none
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: newest
          path: |
            newest.json
            mnemotest-reports
