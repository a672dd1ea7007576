# Sourced by the other scripts. Installs what is missing, and speaks only on stderr.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
venv=$root/.venv

# OpenGL with Mesa's software renderer, what Qt needs on X11 and Wayland, the microphone,
# and fonts for text in any script.
runtime_packages=(
  libgl1 libegl1 libgl1-mesa-dri libglx-mesa0 libegl-mesa0 libglib2.0-0 libdbus-1-3
  libfontconfig1 fonts-dejavu-core libx11-xcb1 libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4
  libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0 libxcb-xkb1
  libwayland-cursor0 libwayland-egl1 libportaudio2 libasound2-plugins
  fonts-noto-core fonts-wqy-microhei fonts-noto-color-emoji
)

say() { echo "hinter setup: $*" >&2; }

need_packages() {
  command -v dpkg-query >/dev/null || return 0
  local name missing=() as_root=()
  for name in "$@"; do
    # Newer releases renamed some libraries to NAMEt64.
    [[ $(dpkg-query -W -f='${db:Status-Abbrev}' "$name" "${name}t64" 2>/dev/null) == *ii* ]] ||
      missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  say "installing system packages: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2 </dev/null || say "could not refresh the package lists"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

find_python() {
  local name
  for name in python3 python3.11 python3.12 python3.13 python3.14; do
    if "$name" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' 2>/dev/null; then
      echo "$name"
      return
    fi
  done
  return 1
}

need_venv() {
  [[ -x $venv/bin/pip ]] && return
  local python
  find_python >/dev/null || need_packages python3
  find_python >/dev/null || need_packages python3.11 || true
  python=$(find_python) || { say "Hinter needs Python 3.11 to 3.14"; exit 1; }
  "$python" -c 'import ensurepip' 2>/dev/null || need_packages "$python-venv"
  say "making a virtual environment in $venv"
  "$python" -m venv "$venv" >&2
}

# need_hinter EXTRAS: installs again only when the requirements have changed.
need_hinter() {
  need_venv
  local stamp=$venv/installed-$1 wanted
  wanted=$(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)
  [[ $(cat "$stamp" 2>/dev/null) == "$wanted" ]] && return
  say "installing Hinter and its Python packages, with the extras $1"
  "$venv/bin/pip" install --quiet --constraint "$root/constraints.txt" --editable "$root[$1]" \
    >&2 </dev/null
  echo "$wanted" >"$stamp"
}

# Debian has no micromamba, so conda's own library on PyPI fetches it from conda-forge.
need_micromamba() {
  local tools=$venv/micromamba
  PATH=$PATH:$tools/bin
  command -v micromamba >/dev/null && return
  need_venv
  say "installing micromamba in $tools"
  "$venv/bin/pip" install --quiet py-rattler >&2 </dev/null
  "$venv/bin/python" - "$tools" >&2 <<'END'
import asyncio, sys, rattler
async def fetch():
    system = rattler.VirtualPackage.detect()
    found = await rattler.solve(["conda-forge"], ["micromamba"], virtual_packages=system)
    await rattler.install(found, sys.argv[1], show_progress=False)
asyncio.run(fetch())
END
}

# conda_python FOLDER VERSION [OPTIONS]: makes a Python from conda-forge.
conda_python() {
  need_micromamba
  micromamba create --quiet --yes --override-channels --channel conda-forge \
    --prefix "$1" "python=$2" "${@:3}" >&2 </dev/null
}
