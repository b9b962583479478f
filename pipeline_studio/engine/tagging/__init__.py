"""The Tagger node's matching, and its presets."""
