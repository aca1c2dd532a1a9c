# GitHub runs this only if the workspace is the top folder of its repository.
name: pull request

on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: gold-${{ github.ref }}
  cancel-in-progress: true

jobs:
  compare:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    defaults:
      run:
        shell: bash # with pipefail
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # for the base
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"

      # Set this repository variable to what you gave pip, such as  goldcase[langfuse] @ git+URL
      - name: Install goldcase
        env:
          GOLDCASE_PACKAGE: ${{ vars.GOLDCASE_PACKAGE }}
        run: pip install "${GOLDCASE_PACKAGE:?set the repository variable GOLDCASE_PACKAGE}"

      - name: Build the cases, without production text
        run: goldcase compile --gold-only --locked

      - name: List the changes to gold
        run: |
          if git cat-file -e "$BASE:goldcase.toml" 2> /dev/null; then
            goldcase diff "git:$BASE" current --format md > reports/comment.md
          fi

      # Set the repository variable GOLDCASE_SCORER to a scorer's name, and give this step the
      # packages and secrets that the scorer needs. Both sides are scored on the new gold.
      - name: Compare the scorer with its base
        env:
          SCORER: ${{ vars.GOLDCASE_SCORER }}
        run: |
          if [ -z "$SCORER" ]; then
            echo "::warning::GOLDCASE_SCORER is not set, so nothing was scored"
            exit 0
          fi
          echo >> reports/comment.md
          goldcase compare "$SCORER@$BASE" "$SCORER" --fail-on-regression --format md >> reports/comment.md

      - name: Post the result
        if: ${{ !cancelled() && hashFiles('reports/comment.md') != '' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          IS_FORK: ${{ github.event.pull_request.head.repo.fork }}
        run: |
          cat reports/comment.md >> "$GITHUB_STEP_SUMMARY"
          # A fork's token may not write, and a comment holds 65,536 characters.
          if [ "$IS_FORK" != true ]; then
            head -c 65000 reports/comment.md | gh pr comment "$NUMBER" --edit-last --create-if-none --body-file -
          fi
