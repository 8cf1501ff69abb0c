# shellcheck shell=bash
# What the scripts share. Sourcing this moves to the top of the checkout.

set -euo pipefail
CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")/.."

jobs=$(getconf _NPROCESSORS_ONLN)
package_lists_are_fresh=false

say() { printf '%s\n' "$*" >&2; }

fail() {
  say "error: $*"
  exit 1
}

has_command() { command -v "$1" >/dev/null; }

# Prints the comment at the top of the running script, which is in scripts/.
print_usage() { sed -n '2,/^$/s/^# \{0,1\}//p' "scripts/${0##*/}"; }

refuse_usage() {
  print_usage >&2
  exit 2
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) && return
  say "$output"
  return 1
}

# Counts the names that installed packages provide, as pkgconf provides pkg-config.
installed_packages() {
  dpkg-query --show --showformat='${db:Status-Status} ${Package},${Provides}\n' |
    sed -n 's/ ([^)]*)//g; s/^installed //p' | tr -s ', ' '\n'
}

apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes "$@")
  if ((EUID == 0)); then "${command[@]}"; else sudo "${command[@]}"; fi
}

# install_packages PACKAGE.. installs those of the Debian packages that are missing.
install_packages() {
  if ! has_command apt-get; then
    say "There is no apt-get here. If what follows fails, install your system's equivalents of: $*"
    return
  fi
  local installed package missing=()
  installed=$(installed_packages)
  for package; do
    grep -qxF "$package" <<<"$installed" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  local advice="As root, run: apt-get update && apt-get install ${missing[*]}"
  ((EUID == 0)) || has_command sudo || fail "packages are missing, and there is no sudo. $advice"
  say "Installing ${missing[*]}"
  if ! $package_lists_are_fresh; then
    # One broken source fails the update, although the others may have all that is needed.
    apt_get update || say "Could not update all package lists; trying with what there is."
    package_lists_are_fresh=true
  fi
  apt_get install --no-install-recommends "${missing[@]}" || fail "installing failed. $advice"
}

apt_offers() {
  has_command apt-cache && [[ $(LC_ALL=C apt-cache policy "$1") == *'Candidate: '[0-9]* ]]
}

# install_build_packages [PACKAGE..] installs what a build needs, and the given packages.
install_build_packages() {
  install_packages build-essential cmake pkg-config python3 spirv-tools spirv-headers \
    glslang-tools libprotobuf-c-dev protobuf-c-compiler libjansson-dev libxxhash-dev \
    libvulkan-dev libsqlite3-dev libdw-dev libpng-dev "$@"
  if apt_offers libmimalloc-dev; then install_packages libmimalloc-dev; fi
  # Newer releases have moved the library and its headers to a package of their own.
  if [[ ! -e /usr/include/spirv-tools/libspirv.h ]] && apt_offers spirv-tools-dev; then
    install_packages spirv-tools-dev
  fi
}

# conda_file PACKAGE FILE [OTHER_PACKAGE..] prints the path of a file from conda-forge, which it
# installs into the user's cache the first time. If it cannot, it says why and returns 1.
conda_file() {
  local package=$1 file=$2
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/spvmorph/$package
  # The mark tells a finished environment from an interrupted one.
  if [[ ! -e $prefix/.complete || ! -e $prefix/$file ]]; then
    if ! has_command micromamba; then
      say "micromamba is not on PATH, so conda-forge's $package cannot be installed."
      return 1
    fi
    say "Installing conda-forge's $package into $prefix"
    rm -rf "$prefix"
    if ! quietly micromamba create --yes --prefix "$prefix" --override-channels \
      --channel conda-forge "$package" "${@:3}" || [[ ! -e $prefix/$file ]]; then
      say "Could not install $file from conda-forge's $package."
      return 1
    fi
    touch "$prefix/.complete"
  fi
  printf '%s\n' "$prefix/$file"
}

# conda_program PACKAGE PROGRAM does the same for a program.
conda_program() { conda_file "$1" "bin/$2"; }

# Exports SPVMORPH_CURRENT_SPIRV_VAL, unless it is set already.
find_current_validator() {
  [[ -z ${SPVMORPH_CURRENT_SPIRV_VAL-} ]] || return 0
  SPVMORPH_CURRENT_SPIRV_VAL=$(conda_program spirv-tools spirv-val) || return
  export SPVMORPH_CURRENT_SPIRV_VAL
}

# Exports SPVMORPH_CURRENT_LAVAPIPE, the path of that driver's manifest, unless it is set already.
find_current_lavapipe() {
  [[ -z ${SPVMORPH_CURRENT_LAVAPIPE-} ]] || return 0
  local manifest
  manifest=share/vulkan/icd.d/lvp_icd.$(uname -m).json
  SPVMORPH_CURRENT_LAVAPIPE=$(conda_file mesa-lavapipe "$manifest") || return
  export SPVMORPH_CURRENT_LAVAPIPE
}

# Exports SPVMORPH_WGPU, the prefix of wgpu-native, unless it is set already.
find_wgpu() {
  [[ -z ${SPVMORPH_WGPU-} ]] || return 0
  local header
  header=$(conda_file wgpu-native include/webgpu.h webgpu-headers) || return
  export SPVMORPH_WGPU=${header%/include/webgpu.h}
}

# build FOLDER [CMAKE_OPTION..]
build() {
  local folder=$1
  shift
  say "Building in $folder"
  quietly cmake -S . -B "$folder" -DSPVMORPH_WGPU="${SPVMORPH_WGPU-}" "$@" || fail "configuring $folder failed"
  quietly cmake --build "$folder" --parallel "$jobs" || fail "building $folder failed"
}
