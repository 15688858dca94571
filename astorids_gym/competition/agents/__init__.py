"""Every kind of agent: how it is named, versioned, started and spoken to."""
