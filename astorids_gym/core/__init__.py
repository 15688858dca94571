"""The contracts that every game meets, and the few tools that all games share."""
