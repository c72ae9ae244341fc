"""From annotated files to dated, tokenised documents."""
