"""From a sentence to a rule: words, clauses, then bans. And from a call to the deeds that a ban is held against."""
