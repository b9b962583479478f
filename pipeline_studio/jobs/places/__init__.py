"""From address fields and free text to a city, state and country."""
