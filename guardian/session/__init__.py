"""One conversation with its trackers, and what they conclude about it."""
