"""`general`: the ready-made model, a small network on LaBSE's states."""
