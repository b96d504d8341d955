interface:
  display_name: "Test Run State"
  short_description: "See where a test run stands, and steer it"
  default_prompt: "Use $state-management to tell me how far the test run has come."
