"""The index behind the worklist's search and filters: its keys, its updates and its scans."""
