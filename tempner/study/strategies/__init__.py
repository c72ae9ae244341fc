"""One file per strategy, each a pure function from the training periods to phases."""
