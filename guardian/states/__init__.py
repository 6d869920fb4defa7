"""The trackers, one to a module, and what they may know of the world. The six states also keep their formulas here."""
