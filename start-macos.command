#!/bin/bash
# Starts Hinter on a Mac, by a double click. The first time, it fetches uv, which fetches Python and
# Hinter's packages. All of that goes into one folder, and nothing else on the Mac is changed.
set -euo pipefail
project=$(cd "$(dirname "$0")" && pwd)
kept="$HOME/Library/Application Support/hinter-runtime"
uv_version=0.14.0

if [[ ! -f $project/pyproject.toml ]]; then
  echo "This file must stay in Hinter's folder. To start it from elsewhere, make an alias." >&2
  exit 1
fi
if [[ ! -x $kept/uv/uv ]]; then
  echo "Setting Hinter up in $kept. This takes a few minutes, once." >&2
  curl --fail --silent --show-error --location "https://astral.sh/uv/$uv_version/install.sh" |
    UV_UNMANAGED_INSTALL=$kept/uv sh >&2 || {
    echo "Cannot fetch uv. Check the connection to the internet, and start again." >&2
    exit 1
  }
fi
export UV_CACHE_DIR=$kept/cache UV_PYTHON_INSTALL_DIR=$kept/python UV_PROJECT_ENVIRONMENT=$kept/env
# 3.13 is the last Python for which Intel Macs get every package.
exec "$kept/uv/uv" run --project "$project" --managed-python --python 3.13 \
  --extra litert --extra openvino --extra virtual-camera hinter "$@"
