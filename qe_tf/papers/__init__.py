"""Each paper as data: its tables as runs, its numbers and its claims."""
