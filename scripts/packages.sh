# The lists of packages, and the functions that install them. The other scripts source this file.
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
# The compiler cache and the linker of the `dev` CMake preset.
dev_packages=(ccache mold)
# Optional: OpenCV, which the benchmark compares the CPU backend with.
bench_packages=(libopencv-imgproc-dev)
export build_packages test_packages dev_packages bench_packages

# Installs the linters and the programs that the Python tests run, and the Python packages into build/venv.
install_tools() {
    install_missing clang-format-14 shellcheck python3-venv python3-dev dpkg-dev file ffmpeg time \
        libimage-exiftool-perl python3-gdal
    # Ubuntu has Chromium only as a snap, so there the browser's tests use whichever browser is installed.
    if apt-cache show chromium 2>/dev/null | grep '^Version' >/dev/null; then install_missing chromium; fi
    if apt-cache show clang-tidy-22 >/dev/null 2>&1; then install_missing clang-tidy-22; else install_missing clang-tidy; fi
    [[ -x build/venv/bin/pip ]] || python3 -m venv build/venv
    build/venv/bin/pip install --quiet --no-compile --requirement tests/requirements.txt
    touch build/venv/installed.stamp
}

# Installs the .NET SDK and PyTorch into build/conda, if there is a conda. PyTorch from pip would bring
# gigabytes of CUDA libraries.
install_from_conda_forge() {
    local conda version
    [[ ! -x build/conda/bin/pytest ]] || return 0
    conda=$(command -v micromamba || command -v mamba || command -v conda) || return 0
    version=$(build/venv/bin/python -c 'import sys; print("%d.%d" % sys.version_info[:2])')
    MAMBA_COMPILE_PYC=false "$conda" create --quiet --yes --prefix "$PWD/build/conda" \
        --override-channels --channel conda-forge dotnet-sdk=10 "python=$version" 'pytorch=*=cpu_generic*' \
        numpy pip pytest >/dev/null
    build/conda/bin/python -m pip install --quiet --no-deps tifffile
}
