"""From what a user calls a bot to a program that the sandbox can start."""
