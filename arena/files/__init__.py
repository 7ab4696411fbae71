"""Writing files safely: privately, whole or not at all, and one command at a time."""
