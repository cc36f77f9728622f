"""The text pipeline that training and prediction share: pure functions."""

# Saved models record this. A change to any output of this package needs a new version, with the old one kept.
PIPELINE_VERSION = 1

MAX_CHARACTERS = 200_000
