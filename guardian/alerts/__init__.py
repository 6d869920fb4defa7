"""Who is told of a finding, and when: the user by an alert, the agent by a nudge."""
