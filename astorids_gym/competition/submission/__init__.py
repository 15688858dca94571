"""A contest on GitHub: from the text of an issue to a report, and a place in the league."""
