"""The network's blocks, in torch."""
