"""Measure how named-entity recognisers decay over time, and train against it."""

__version__ = "1.0.0"
