"""Validated study files, and the strategies that they name."""
