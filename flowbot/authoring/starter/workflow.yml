name: flowbot
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # flowbot is on no package index. Under Settings > Secrets and variables > Actions, set the
      # variable FLOWBOT_SOURCE to where you have it from: `git+URL@COMMIT`, or a wheel's path.
      - name: Install flowbot
        run: pip install "${FLOWBOT_SOURCE:?set this repository variable to a git URL or a wheel}"
        env:
          FLOWBOT_SOURCE: ${{ vars.FLOWBOT_SOURCE }}
      - run: flowbot check --strict --format github .
      - run: flowbot test --coverage
