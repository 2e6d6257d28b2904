# The `others` part of scripts/gpu-check, which sources this file: the GPU tests as if on other GPUs and drivers.
# tests/shim makes the GPU report the limits of a T4 and of an RTX 3060. The real GPU must have compute
# capability 9.0 or later.
# PIXWELD_NVRTC_12 may name a wheel of nvidia-cuda-nvrtc-cu12 before 12.8, to run the tests with that compiler too.
# shellcheck shell=bash

# in_shards NAME COUNT FILTER VARIABLE=VALUE... starts the tests in COUNT processes, because the driver
# compiles only one kernel's PTX at a time in each process.
in_shards() {
    local shard
    for ((shard = 0; shard < $2; ++shard)); do
        env GTEST_TOTAL_SHARDS="$2" GTEST_SHARD_INDEX=$shard PIXWELD_TEST_EFFORT=2 "${@:4}" \
            timeout "${PIXWELD_SHARD_SECONDS:-300}" pixweld-tests --gtest_filter="$3" </dev/null >"$logs/$1-$shard" 2>&1 &
        shards["$1-$shard"]=$!
    done
}

# Waits for the shards. The log's tail shows which test a shard was in if it timed out.
await_shards() {
    local name status=0
    for name in $(printf '%s\n' "${!shards[@]}" | sort); do
        if wait "${shards[$name]}"; then
            echo "$name: $(grep -F '[  PASSED  ]' "$logs/$name")"
        else
            status=1
            echo "$name FAILED:" && grep -vE '^\[ +(OK|SKIPPED) +\]|^\[-+\]|^$' "$logs/$name" | cut -c-200 | tail -n 20
        fi
    done
    shards=()
    return $status
}

# check_others FOLDER SCRATCH
check_others() {
    local -A shards=()
    local shim=$1/libpixweld-shim.so logs=${PIXWELD_RESULTS:-$2}/others toolkit
    local hosts='GpuGraphs*:GpuReset*:GpuRelease*' kernels='Gpu*:-GpuEmulated*:GpuChangingSizes*:*FourGibibytes'
    mkdir -p "$logs"
    toolkit=${CUDA_HOME:-/usr/local/cuda}/lib64
    local with_shim=("PIXWELD_CUDA_DRIVER=$shim" "LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$toolkit"
        "CUDA_CACHE_PATH=$2/translated" CUDA_CACHE_MAXSIZE=4000000000)

    in_shards host 2 "$hosts"
    in_shards sizes 1 'GpuChangingSizes*'
    if [[ -n ${PIXWELD_NVRTC_12:-} ]]; then
        python3 -m zipfile --extract "$PIXWELD_NVRTC_12" "$2/packages"
        in_shards nvrtc-12 4 "$kernels" PIXWELD_TEST_EFFORT=1 \
            "PIXWELD_NVRTC=$2/packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12"
        # With a CUDA 12 driver, NVRTC 12 must be found in pip's folder. It makes PTX for a GPU that it does not know.
        in_shards newer-gpu 1 "$hosts" "${with_shim[@]}" PIXWELD_TEST_EFFORT=1 PIXWELD_SHIM_GPU=120 \
            PIXWELD_SHIM_DRIVER=12080 "PYTHONPATH=$2/packages"
    fi
    in_shards t4 8 "$kernels" "${with_shim[@]}" "PIXWELD_NVRTC=$shim" PIXWELD_SHIM_GPU=75 PIXWELD_SHIM_POOLS=0
    in_shards rtx-3060 8 "$kernels" "${with_shim[@]}" "PIXWELD_NVRTC=$shim" PIXWELD_SHIM_GPU=86
    stage "Graphs, resets, and other GPUs and drivers" await_shards
    PIXWELD_BUILD=$1/python stage "Graphs and memory with PyTorch" python3 -m pytest tests/python/test_python_gpus.py -k torch
}
