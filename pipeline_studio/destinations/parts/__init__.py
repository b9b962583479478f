"""What the destination types are built from. A module beside this package would be a type itself."""
