"""The bot author's kit: starting, checking, submitting and debugging a bot, and playing against one."""
