# Run with:  promptfoo eval --output results.json
# This file is yours to edit; another export keeps it.
description: Gold from goldcase

# `case` is JSON text, so that promptfoo runs no template and loads no file that a case mentions.
# For one field, write {{ (case | load).input_text }}
prompts:
  - label: goldcase
    raw: |-
      {{ instruction }}

      {{ case | load | dump }}

# echo only repeats the prompt. Put your model or your agent here.
providers:
  - echo

tests: file://tests.json
