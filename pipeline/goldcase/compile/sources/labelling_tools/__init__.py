"""Read the exports of Label Studio and Argilla as judgements."""
