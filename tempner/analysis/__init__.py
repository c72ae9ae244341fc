"""Scores and statistics, computed from predictions and never from models."""
