"""What agents' clients and processes show beside their transcripts. None of it is a contract."""
