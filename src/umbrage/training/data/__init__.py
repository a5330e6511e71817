"""From a recipe's examples to the batches that training reads."""
