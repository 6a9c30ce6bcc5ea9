"""Push your luck with a ten-sided die."""
