"""What a text says about code."""
