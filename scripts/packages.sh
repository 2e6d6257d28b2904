# Sourced by the other scripts.
# shellcheck shell=bash

# Installs those of the given Debian or Ubuntu packages that are missing.
install_missing() {
    if ! command -v apt-get >/dev/null; then
        echo "This system has no apt, so make sure yourself that it has the equivalents of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    [[ -n ${lists_updated:-} ]] || "${as_root[@]}" apt-get update -qq ||
        echo "Not all package lists could be updated; going on." >&2
    lists_updated=yes
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

build_packages=(g++ cmake ninja-build pkg-config libhwy-dev libtiff-dev libdeflate-dev libcli11-dev libfmt-dev
    nlohmann-json3-dev libjpeg-dev zlib1g-dev liblzma-dev libzstd-dev libisal-dev libcpp-httplib-dev
    liblcms2-dev libpugixml-dev libgeotiff-dev libproj-dev)
test_packages=(libgtest-dev libgmock-dev)
# Optional: the peer of the benchmark's CPU rows.
bench_packages=(libopencv-imgproc-dev)
export build_packages test_packages bench_packages
