"""Runs of tests, type checks, linters, builds and CI: what they are, how they came out, and what they prove."""
