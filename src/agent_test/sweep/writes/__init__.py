"""Under `--safe-to-mutate`: uses each control that writes, once, and checks what it did."""
