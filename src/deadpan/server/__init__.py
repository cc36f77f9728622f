"""The HTTP API and its web page. These need the `serve` extra."""
