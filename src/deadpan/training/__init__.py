"""The PyTorch loop, the networks that it trains, and their export. These need the `train` extra."""
