"""Tokens that stand for usernames, URLs and RT, spelt as in the paper's corpus."""

MENTION = "$MENTION$"
URL = "$URL$"
RETWEET = "$RESERVED$"

# What pretrained language models saw in their place.
PLAIN_TEXT = {MENTION: "@user", URL: "http", RETWEET: "RT"}
