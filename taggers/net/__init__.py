"""A small bidirectional recurrent network, the second member of the combination."""
