"""A study turned into named runs, jobs and outputs."""
