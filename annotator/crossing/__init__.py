"""What a model says of checked words that it has not learned from."""
