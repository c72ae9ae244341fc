"""The tagger protocol, and one file for each kind of tagger."""
