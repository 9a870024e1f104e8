"""Members that choose a tag for each word by itself, with a general-purpose classifier."""
