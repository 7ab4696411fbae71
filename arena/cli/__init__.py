"""The `arena` command. Commands parse flags and print; the work is done elsewhere."""
