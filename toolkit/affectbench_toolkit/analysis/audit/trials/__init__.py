"""What simulated entries get: guesses, hedges, leaks, probes and close pairs."""
