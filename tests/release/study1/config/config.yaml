study: stored
