"""The drivers, which join reading to judging: the daemon's step, a survey and a replay."""
