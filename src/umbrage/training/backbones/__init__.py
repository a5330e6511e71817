"""What a network starts from: published encoders, bundles and their embedding tables."""
