"""Training, promoting and rolling back models."""
