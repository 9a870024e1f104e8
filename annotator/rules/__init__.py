"""What a manager lays down for tagging: word classes and correction rules."""
