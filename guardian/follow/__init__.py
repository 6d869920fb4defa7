"""Finding transcripts, and reading what is new in them."""
