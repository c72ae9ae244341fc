"""Published corpora, and the generated demo."""
