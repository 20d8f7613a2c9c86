# Builds and tests a wheel for each system. These wheels hold neither libzip nor a loader, nor the
# licences of what is compiled in, so they are not kept. ./dev wheel builds the one to install.
name: Wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # conda-forge lacks VkFFT, and Debian's single header serves every system.
  vkfft:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends libvkfft-dev
      - uses: actions/upload-artifact@v4
        with:
          name: vkfft
          path: /usr/include/vkFFT.h

  wheels:
    needs: vkfft
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-14]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-root-path: ${{ github.workspace }}/mamba
          environment-name: headers
          create-args: clhpp fmt nlohmann_json opencl-headers
      - uses: actions/download-artifact@v4
        with:
          name: vkfft
          path: vkfft/include
      - uses: pypa/cibuildwheel@v4.4.0
        env:
          # On Linux the build runs in a container, which has the checkout at /project.
          CIBW_ENVIRONMENT_LINUX: CMAKE_PREFIX_PATH=/project/mamba/envs/headers:/project/vkfft
          CIBW_ENVIRONMENT_MACOS: >-
            CMAKE_PREFIX_PATH=$GITHUB_WORKSPACE/mamba/envs/headers:$GITHUB_WORKSPACE/vkfft
            MACOSX_DEPLOYMENT_TARGET=13.3
          CIBW_ENVIRONMENT_WINDOWS: >-
            CMAKE_PREFIX_PATH="$GITHUB_WORKSPACE/mamba/envs/headers/Library;$GITHUB_WORKSPACE/vkfft"
