"""Raw text: tokens, sentences, a corpus's conventions, and streams."""
