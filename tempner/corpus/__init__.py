"""From raw annotations to dated, tokenised documents and per-period splits."""
