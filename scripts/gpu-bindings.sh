# The `bindings` part of scripts/gpu-check, which sources this file: Python and C# on a real GPU.
# On the GPU's machine, python3 needs pytest, tifffile, PyTorch, CuPy, JAX and dask[distributed].
# dotnet must be on the PATH.
# shellcheck shell=bash

# PIXWELD_PYTHON names a Python of the version that the GPU's machine has.
pack_python() {
    local python=${PIXWELD_PYTHON:-python3}
    rm -rf "$1/python"
    "$python" -m pip install --quiet --no-deps --no-compile --target "$1/python" "$(scripts/build-wheel "$python")"
}

pack_dotnet() {
    local project
    rm -rf "$1/dotnet"
    for project in Tests Sample; do
        PATH=$PATH:$PWD/build/conda/lib/dotnet DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 dotnet build \
            "bindings/dotnet/Pixweld.$project" --configuration Release --output "$1/dotnet" --verbosity quiet \
            --disable-build-servers
    done
}

check_bindings() {
    export PATH=$PATH:$PWD/build/conda/lib/dotnet DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
    PIXWELD_BUILD=$1/python stage "Python" python3 -m pytest tests/python/test_python_{libraries,manual}.py
    stage "Python's calls" python3 bench/python/call.py
    stage "C#" dotnet "$1/dotnet/Pixweld.Tests.dll" gpu "$1/python/bin/pixweld"
    stage "The C# sample" dotnet "$1/dotnet/Pixweld.Sample.dll"
}
