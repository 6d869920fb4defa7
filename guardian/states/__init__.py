"""One module per state: its counters, the formula over them, and the tracker that decides what counts.

Trackers are Structs of bounded size, so each is its own checkpoint. They hold digests and
excerpts, never raw text, and take thresholds only when asked for a finding.
"""
