"""Download what the window lacks into raw/. With `review`, this is what uses the network."""
