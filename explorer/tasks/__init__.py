"""What is learnt. A task supplies batches, the loss, metrics and a preview, but no loop."""
