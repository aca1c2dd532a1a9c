"""One module for each kind of source, with its config model. `kinds.KINDS` lists them."""
