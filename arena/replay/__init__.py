"""Looking into one match: stepping through it, rerunning it, and taking a seat."""
