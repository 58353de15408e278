name: CI
jobs:
  test: {runs-on: ubuntu-latest}
