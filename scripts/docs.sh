# shellcheck shell=bash
# The manual's part of ./dev, which sources this file.

# run_docs [serve]: builds the site, or serves it. A broken link or anchor fails the build.
run_docs() {
  local tools=$PWD/build/docs-env
  if ! cmp -s docs/requirements.txt "$tools/installed.txt"; then
    pip_install "$tools" --no-compile --requirement docs/requirements.txt
    cp docs/requirements.txt "$tools/installed.txt"
  fi
  NO_MKDOCS_2_WARNING=1 PYTHONPYCACHEPREFIX=$PWD/build/pycache "$tools/bin/mkdocs" "${1:-build}" --strict
}
