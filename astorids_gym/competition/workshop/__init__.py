"""An entrant's tools: start an entry, check it, and compare two versions of it."""
