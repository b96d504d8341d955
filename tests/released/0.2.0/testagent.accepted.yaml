accepted:
  - id: change-19feeeb7
    title: The control "Forecast" is gone
    route: /tides
  - id: change-2be61b69
    title: The text "High water at 09:40" is new
    route: /tides
