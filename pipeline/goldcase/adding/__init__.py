"""`add`: the one place where columns are guessed. Each guess is shown, and written down."""
