"""What only the papers' recipes need: baselines, word vectors, name tags and tree labels."""
