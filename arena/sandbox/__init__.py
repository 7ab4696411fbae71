"""Starting, confining, measuring and ending a process. Knows nothing about cards."""
