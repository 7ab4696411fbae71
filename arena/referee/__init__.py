"""Running one match between bot processes: the protocol's transport, the clock and the faults."""
