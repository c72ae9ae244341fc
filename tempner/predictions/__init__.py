"""What taggers found: its shape, its storage, and its alignment with gold."""
