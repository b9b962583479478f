"""What the sources that read from another server share."""
