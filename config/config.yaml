# The selected study, a file in config/studies. `--config study=NAME` overrides it.
study: demo
