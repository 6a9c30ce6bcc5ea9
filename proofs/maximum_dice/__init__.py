"""Maximum dice."""
