"""Base's seeds together. It trains nothing, so it has settings and no phases."""

from tempner.core.settings import Settings

ENSEMBLE = "ensemble"
STUDENT = "student"
"""One model that also trains on unlabelled text which the ensemble has labelled."""

DECODING, MEAN, OLD_MEMORY = "decoding", "mean", "old_memory"
"""What the ensemble is without its later parts, and with its memory fed on old text."""


class EnsembleSettings(Settings):
    decoding: bool = True
    """Choose the threshold on held-out text. Without it, a span needs a probability of 0.5."""
    mean: bool = True
    """Take the mean over all seeds, and not the first seed alone."""
    memory: bool = True
    """Move probabilities towards those that the same string had in earlier text."""
