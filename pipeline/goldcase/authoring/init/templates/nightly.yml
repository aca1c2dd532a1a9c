# GitHub runs this only if the workspace is the top folder of its repository.
name: nightly

on:
  schedule:
    - cron: "17 @HOUR@ * * *" # soon after 02:00 in @ZONE@
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly

jobs:
  nightly:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    defaults:
      run:
        shell: bash # with pipefail
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"

      # Set this repository variable to whatever you gave pip: a git URL, or the path of a wheel.
      - name: Install goldcase
        env:
          GOLDCASE_PACKAGE: ${{ vars.GOLDCASE_PACKAGE }}
        run: pip install "${GOLDCASE_PACKAGE:?set the repository variable GOLDCASE_PACKAGE}"

      - name: Restore past builds
        uses: actions/cache/restore@v4
        with:
          path: |
            compiled
            .goldcase-cache
          key: builds-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: builds-

      # Set the two secrets, or replace this with whatever downloads your exports.
      # The name that it saves to must match the path of a source in goldcase.toml.
      - name: Fetch exports
        env:
          EXPORT_URL: ${{ secrets.EXPORT_URL }}
          EXPORT_TOKEN: ${{ secrets.EXPORT_TOKEN }}
          TZ: "@ZONE@" # the window's zone, since the file's name gives its date
        run: |
          if [ -z "$EXPORT_URL" ]; then
            echo "::notice::EXPORT_URL is not set, so only the exports in the repository are used"
            exit 0
          fi
          curl --fail --silent --show-error --location --retry 3 --oauth2-bearer "$EXPORT_TOKEN" \
            --create-dirs --output "raw/exports/dashboard-$(date +%F).csv" "$EXPORT_URL"

      - name: Compile, verify and check the limits
        run: make nightly ARGS="--format md" | tee -a "$GITHUB_STEP_SUMMARY"

      # A broken limit fails the step above, but its build is published and has its reports.
      - name: List the rejected rows
        if: ${{ !cancelled() && hashFiles('reports/readiness.json') != '' }}
        run: make sql Q="FROM rejected" ARGS="--format csv" > reports/rejected.csv

      - name: Upload the rejected rows and the reports
        if: ${{ !cancelled() && hashFiles('reports/readiness.json') != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: rejected-rows
          path: |
            reports/rejected.csv
            reports/readiness.*

      - name: Save the builds
        if: ${{ !cancelled() && hashFiles('reports/readiness.json') != '' }}
        uses: actions/cache/save@v4
        with:
          path: |
            compiled
            .goldcase-cache
          key: builds-${{ github.run_id }}-${{ github.run_attempt }}
