"""The one protocol under which recipes are compared."""
