"""Numbers computed from normalised text. Saved models depend on them, so they are part of the pipeline's version."""
