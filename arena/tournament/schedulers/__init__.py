"""One scheduler per format. They know nothing about cards."""
