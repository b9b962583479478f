"""What a draft would do and cost. Nothing here writes to a destination."""
