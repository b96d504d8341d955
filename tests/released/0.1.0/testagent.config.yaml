version: 1
env: staging-only # or any, to accept hosts that may be production

# With no llm, the model is Claude if ANTHROPIC_API_KEY is set, and otherwise there is none.
# llm: {provider: claude-cli}

defaults:
  max_heal_attempts: 2
  timeout_ms: 30000
  approval: prompt # or auto, or manual-edit
  max_budget_usd: 5 # for one run of one target; 0 is no limit
  stability: {runs: 3, quarantine: true}
