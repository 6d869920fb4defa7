"""Work that gets nowhere, at every scale. `streak` holds the count that they share."""
