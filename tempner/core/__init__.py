"""Types and helpers that every stage shares."""
