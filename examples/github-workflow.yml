# Copy this to .github/workflows/ in a project whose package.json has fairmark, and change the step "Evaluate".
# Each complete run on main becomes the baseline. A pull request is held to it, and gets the result as a comment.
# GitHub drops a cache that lies unused for a week. "Run workflow" on main then makes the baseline again.
name: Evaluate

on:
  pull_request:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read
  pull-requests: write

jobs:
  evaluate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install
        run: |
          npm ci
          echo "$PWD/node_modules/.bin" >> "$GITHUB_PATH"

      - name: Restore the baseline
        if: github.event_name == 'pull_request'
        uses: actions/cache/restore@v4
        with:
          path: baseline.db
          key: fairmark-baseline-${{ github.event.pull_request.base.sha }}
          restore-keys: fairmark-baseline-

      # Any command that makes a run will do. Give it --min for a fixed bound, and its keys under env.
      - name: Evaluate
        id: evaluate
        run: |
          status=0
          fairmark qa eval/questions.jsonl --command "python3 eval/answer.py" --metrics f1 --json > result.json || status=$?
          echo "run=$(jq -r .run result.json)" >> "$GITHUB_OUTPUT"
          exit "$status"

      - name: Gate on the baseline
        if: github.event_name == 'pull_request'
        run: |
          if [ -f baseline.db ]; then
            fairmark compare baseline.db latest --fail-if-worse
          else
            echo "::warning::main has no baseline, so this run was not compared."
          fi

      # A run that failed its gate, or has faults, is reported too.
      - name: Report
        id: report
        if: ${{ !cancelled() && steps.evaluate.outputs.run }}
        run: |
          runs=(latest)
          if [ -f baseline.db ]; then runs=(baseline.db latest); fi
          for ending in md xml html; do fairmark report "${runs[@]}" --out "report.$ending"; done
          if [ ! -f baseline.db ]; then printf '\nThis run was not compared with a baseline.\n' >> report.md; fi
          cat report.md >> "$GITHUB_STEP_SUMMARY"

      # The page holds every question and answer, and whoever can read the repository can download it.
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.report.outcome == 'success' }}
        with:
          name: fairmark-report
          path: report.*

      # A fork's token cannot comment. Its result is in the job's summary.
      - name: Post the result
        if: ${{ !cancelled() && steps.report.outcome == 'success' && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.html_url }}
        run: gh pr comment "$PULL_REQUEST" --body-file report.md

      - name: Make it the baseline
        if: github.ref == 'refs/heads/main'
        env:
          RUN: ${{ steps.evaluate.outputs.run }}
        run: cp ".fairmark/runs/$RUN.db" baseline.db
      - uses: actions/cache/save@v4
        if: github.ref == 'refs/heads/main'
        with:
          path: baseline.db
          key: fairmark-baseline-${{ github.sha }}-${{ github.run_id }}-${{ github.run_attempt }}
