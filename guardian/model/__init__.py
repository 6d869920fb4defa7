"""The shared vocabulary: scores, reports, settings and paths. Nothing here reads a transcript."""
