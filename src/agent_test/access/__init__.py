"""Who can get what: each role tries the addresses and requests that only others are offered."""
