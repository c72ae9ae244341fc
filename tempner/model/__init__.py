"""The network, its trainer, saved models and the tagger."""
