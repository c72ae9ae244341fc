"""Keeping any tagger current: audits, estimates without labels, alarms, and what to label."""
