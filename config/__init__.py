"""Settings, the mapping of the source, and the paths of the local servers."""
