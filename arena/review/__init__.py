"""Finding a bot's mistakes in its stored matches, with its game's judge. See docs/review.md."""
