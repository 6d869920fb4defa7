"""Answering a waiting agent from the phone, through the agent's own interfaces."""
