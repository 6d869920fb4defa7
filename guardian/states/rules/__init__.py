"""The rules in force in a session, what the user has allowed, and the calls that broke one."""
