"""From source text to the model. Trusted for the claim that the model is this source."""
