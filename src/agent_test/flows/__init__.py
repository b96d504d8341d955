"""The product's jobs, composed from the parts."""
