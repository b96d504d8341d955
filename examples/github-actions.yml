# Copy this to .github/workflows/agent-test.yml. See docs/ci.md.
name: agent-test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: agent-test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      APP_URL: http://localhost:3000
      APP_START: npm run dev
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # --diff needs the commit at which the branch began
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install the app
        run: npm ci
      - name: Install agent-test
        env:
          # A repository variable with what pip is to install, such as git+https://HOST/agent-test@TAG
          REQUIREMENT: ${{ vars.AGENT_TEST_REQUIREMENT }}
        run: |
          pip install "${REQUIREMENT:?Set the repository variable AGENT_TEST_REQUIREMENT}"
          python -m playwright install --with-deps chromium

      - name: Fetch the findings of the base branch
        if: github.event_name == 'pull_request'
        uses: actions/cache/restore@v5
        with:
          path: ${{ runner.temp }}/baseline.json
          key: agent-test-${{ github.event.pull_request.base.sha }}
          restore-keys: agent-test-

      - name: Test
        env:
          BASE: ${{ github.base_ref }}
          AGENT_TEST_USERNAME: ${{ secrets.AGENT_TEST_USERNAME }}
          AGENT_TEST_PASSWORD: ${{ secrets.AGENT_TEST_PASSWORD }}
        run: |
          flags=(--yes --no-model --source . --start "$APP_START" --out "$RUNNER_TEMP/run")
          if [ -n "$BASE" ]; then flags+=(--diff "origin/$BASE"); else flags+=(--fail-on never); fi
          if [ -f "$RUNNER_TEMP/baseline.json" ]; then flags+=(--baseline "$RUNNER_TEMP/baseline.json"); fi
          agent-test run "$APP_URL" "${flags[@]}"

      - name: Make the findings the baseline
        if: github.event_name == 'push'
        run: cp "$RUNNER_TEMP/run/monkey-test-reports/findings.json" "$RUNNER_TEMP/baseline.json"
      - if: github.event_name == 'push'
        uses: actions/cache/save@v5
        with:
          path: ${{ runner.temp }}/baseline.json
          key: agent-test-${{ github.sha }}

      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: agent-test
          path: ${{ runner.temp }}/run/monkey-test-reports

  # A job of its own, so that the app's code never runs beside a token that may write.
  comment:
    needs: test
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: agent-test
      - name: Comment on the pull request
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          NUMBER: ${{ github.event.pull_request.number }}
          MARKER: "<!-- agent-test: ${{ github.workflow }} -->"
        shell: bash
        run: |
          { echo "$MARKER"; cat comment.md; } > body.md
          issues="repos/$GH_REPO/issues"
          ours='.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARKER))) | .id'
          id=$(gh api --paginate "$issues/$NUMBER/comments" --jq "$ours" | tail -n 1)
          if [ -n "$id" ]; then
            gh api --silent --method PATCH "$issues/comments/$id" --field body=@body.md
          else
            gh api --silent "$issues/$NUMBER/comments" --field body=@body.md
          fi
