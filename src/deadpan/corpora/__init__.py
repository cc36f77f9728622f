"""Labelled rows: from a user, or a mixture of public corpora."""
