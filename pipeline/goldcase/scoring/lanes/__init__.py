"""One file a lane: what a prediction earns on one case."""
