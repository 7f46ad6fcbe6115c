"""Files, folders, streams and cameras, read as frames."""
