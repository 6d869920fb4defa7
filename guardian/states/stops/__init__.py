"""The ways in which work stops: a wait, a death, a block, the brake, or the end of a turn."""
