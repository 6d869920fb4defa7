"""The long-running process: threads, signals, schedules, delivery and metrics."""
