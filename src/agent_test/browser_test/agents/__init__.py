"""The jobs of `browser-test`: planning a request, running its cases, judging screenshots."""
