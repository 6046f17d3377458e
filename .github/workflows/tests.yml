name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  SLICER_VERSION: 5.12.3

jobs:
  tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      # The reference PyRadiomics builds on no later Python.
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - name: Install a virtual screen and the libraries that Slicer needs
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends xvfb xauth xdotool qt5dxcb-plugin libgl1-mesa-dri \
            libglu1-mesa libasound2t64 libnss3 libpulse-mainloop-glib0 libsm6 libxcomposite1 libxcursor1 libxdamage1 \
            libxi6 libxrandr2 libxt6t64 libxtst6
      - name: Download Slicer
        run: |
          mkdir "$RUNNER_TEMP/slicer"
          curl --fail --location --retry 3 --output "$RUNNER_TEMP/slicer.tar.gz" \
            "https://download.slicer.org/download?os=linux&stability=release&version=$SLICER_VERSION"
          tar --extract --file "$RUNNER_TEMP/slicer.tar.gz" --directory "$RUNNER_TEMP/slicer" --strip-components 1
          echo "SLICER=$RUNNER_TEMP/slicer/Slicer" >> "$GITHUB_ENV"
      # Otherwise pip would take PyPI's PyTorch, with gigabytes of CUDA.
      - name: Fetch PyTorch's CPU build
        run: |
          pip download --no-deps --dest "$RUNNER_TEMP/wheels" --index-url https://download.pytorch.org/whl/cpu \
            "$(grep --only-matching 'torch==[0-9.]*' pyproject.toml)"
          echo "PIP_FIND_LINKS=$RUNNER_TEMP/wheels" >> "$GITHUB_ENV"
      - name: Lint and test
        run: bash .ci/run
