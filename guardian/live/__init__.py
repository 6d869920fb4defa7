"""What agents' clients and processes show beside their transcripts. None of it is a contract.

A `Sign` says in which process a session runs, and by which marker file its client shows that.
A `Statement` is how the client says that it stands, and a `HookSignal` what the hook has last heard.
A `Sighting` is what was learnt of the process while it ran; the daemon saves them all as the roster.
From these `LocalAgents` judges the `Presence` that trackers see, and the `Vigil` knows when to judge again.
"""
