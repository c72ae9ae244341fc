"""Periods cut into parts to train, stop and test on, and seeded samples of them."""
