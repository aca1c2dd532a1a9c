name: nightly

on:
  schedule:
    - cron: "17 18 * * *" # soon after 02:00 in Asia/Shanghai
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly

jobs:
  nightly:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    defaults:
      run:
        shell: bash # with pipefail
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"

      # Exports hold production text, so they are not cached, and each night pulls the whole
      # window. If all who can open a pull request may read them, add raw/exports to both lists.
      - name: Restore past builds
        uses: actions/cache/restore@v6
        with:
          path: |
            compiled
            .goldcase-cache
          key: builds-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: builds-

      # Which cases gate is for the repository's lock alone to say.
      - name: Add last night's facts to the lock
        run: |
          if [ -f compiled/nightly.lock ]; then
            sed '/, "gates": /d' compiled/nightly.lock >> goldcase.lock
          fi

      # Set the secrets that your sources' pulls need.
      - name: Pull, compile, verify and check the limits
        env:
          LANGFUSE_PUBLIC_KEY: ${{ secrets.LANGFUSE_PUBLIC_KEY }}
          LANGFUSE_SECRET_KEY: ${{ secrets.LANGFUSE_SECRET_KEY }}
          LANGSMITH_API_KEY: ${{ secrets.LANGSMITH_API_KEY }}
          PHOENIX_API_KEY: ${{ secrets.PHOENIX_API_KEY }}
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
        run: make nightly ARGS="--format md" | tee -a "$GITHUB_STEP_SUMMARY"

      # A broken limit fails the step above, but its build is published and has its reports.
      - name: Keep the lock, and list the rejected rows
        if: ${{ !cancelled() && hashFiles('reports/readiness.json') != '' }}
        run: |
          cp goldcase.lock compiled/nightly.lock
          make sql Q="FROM rejected" ARGS="--format csv" > reports/rejected.csv

      - name: Upload the rejected rows and the reports
        if: ${{ !cancelled() && hashFiles('reports/readiness.json') != '' }}
        uses: actions/upload-artifact@v7
        with:
          name: rejected-rows
          path: |
            reports/rejected.csv
            reports/readiness.*

      - name: Save the builds
        if: ${{ !cancelled() && hashFiles('reports/readiness.json') != '' }}
        uses: actions/cache/save@v6
        with:
          path: |
            compiled
            .goldcase-cache
          key: builds-${{ github.run_id }}-${{ github.run_attempt }}
