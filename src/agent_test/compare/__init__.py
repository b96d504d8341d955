"""`--against` and `--record`: the same steps played on two versions, and what differs."""
