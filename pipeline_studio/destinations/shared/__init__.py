"""What several destination types use."""
