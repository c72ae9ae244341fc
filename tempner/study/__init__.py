"""Validated study files, the strategies, and the plan that turns them into runs."""
