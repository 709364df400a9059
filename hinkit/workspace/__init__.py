"""The folder on disk: the network, what is made from it, and checkpoints."""
