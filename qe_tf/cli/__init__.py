"""The commands: the only code that reads flags, prints or exits."""
