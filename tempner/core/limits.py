"""Sizes far above real use. Input beyond them is refused before it costs time or memory."""

LONGEST_LINE = 10_000_000
"""Characters in a line, or in one item of a JSON array."""
LONGEST_TOKEN = 2_000
"""Characters in a token of a file that is already tokenised."""
DEEPEST_NESTING = 100
"""Levels of JSON objects and arrays."""
LARGEST_FILE = 2 * 1024**3
"""Bytes in a file once it is unpacked."""
