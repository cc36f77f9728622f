"""The model folder, the shipped weights, and how each kind of model predicts."""
