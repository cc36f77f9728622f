"""The runtimes of the papers' systems."""
