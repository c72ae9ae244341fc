cores: all
# Folders are named by a digest of all that decides them, so code and params need no watching.
rerun-triggers: [mtime]
rerun-incomplete: true
show-failed-logs: true
