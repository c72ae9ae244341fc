"""The network, its trainer and saved models."""
