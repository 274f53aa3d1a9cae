"""Export formats. Each writer converts a stream of result rows to a stream of bytes."""
