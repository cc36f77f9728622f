"""The PyTorch networks of the papers' systems."""
