"""What a prompt, a tool call and its result mean, in terms that hold for every agent."""
