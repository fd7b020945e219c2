"""What all transformer models share: the hub, the device, pairs as tokens, and the training loop."""
