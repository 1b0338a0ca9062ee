"""Text to columns of numbers."""
