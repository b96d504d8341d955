"""The jobs of `browser-test`: planning a request, working its cases, judging screenshots."""
