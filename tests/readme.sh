#!/usr/bin/env bash
# Prints the README's program in a language: readme.sh cpp, or readme.sh python.
sed -n '/^```'"$1"'$/,/^```$/{//!p}' "$(dirname "$0")/../README.md"
