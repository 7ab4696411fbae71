"""One module per format. They know nothing about the game, and do no I/O."""
