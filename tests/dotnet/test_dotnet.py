"""Builds the .NET binding, and runs its checks, its sample and the examples of its page."""

import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from support import BUILD, PROGRAM, ROOT, SANITIZED, pixweld, save

SOURCES = ROOT / "bindings/dotnet"
LIBRARY = BUILD / "lib/libpixweld.so"
EMULATOR = BUILD / "lib/libpixweld-emulator.so"
ARTIFACTS = BUILD / "dotnet-artifacts"
CHECKS = ARTIFACTS / "bin/Pixweld.Tests/release/Pixweld.Tests.dll"
SAMPLE = ARTIFACTS / "bin/Pixweld.Sample/release/Pixweld.Sample.dll"
GROUPS = sorted(path.stem for path in SOURCES.glob("Pixweld.Tests/*.cs") if ": Checks" in path.read_text())
RELEASE = ["--configuration", "Release", "--artifacts-path", ARTIFACTS]

CONSUMER = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net10.0</TargetFramework>
    <Nullable>enable</Nullable>
    <ImplicitUsings>enable</ImplicitUsings>
    <TreatWarningsAsErrors>true</TreatWarningsAsErrors>
    <UseAppHost>false</UseAppHost>
    <RunAnalyzers>false</RunAnalyzers>
  </PropertyGroup>
  <ItemGroup>
    <PackageReference Include="Pixweld" Version="*" />
  </ItemGroup>
</Project>
"""


@pytest.fixture(scope="module")
def dotnet(tmp_path_factory):
    """Provides a function that runs `dotnet` with the GPU hidden and a temporary home folder."""
    if SANITIZED:
        pytest.skip("the .NET runtime cannot load a sanitized library")
    found = shutil.which(ROOT / "build/conda/lib/dotnet/dotnet") or shutil.which("dotnet")
    if not found:
        pytest.skip("there is no .NET SDK in build/conda or on the PATH")
    program = Path(found).resolve()
    home = tmp_path_factory.mktemp("dotnet")
    environment = os.environ | {
        "DOTNET_ROOT": program.parent,
        "DOTNET_CLI_HOME": home,
        "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
        "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
        "DOTNET_GENERATE_ASPNET_CERTIFICATE": "0",
        "DOTNET_NOLOGO": "1",
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        "DOTNET_TieredPGO": "0",  # The builds are too short to gain from it.
        "NUGET_PACKAGES": home / "packages",
        "MSBUILDDISABLENODEREUSE": "1",
        "UseSharedCompilation": "false",
        "PIXWELD_CACHE_DIR": home / "kernels",
        "PIXWELD_CUDA_DRIVER": "no-such-driver.so",
    }

    def run(*arguments, status=0, cwd=home, **variables):
        result = subprocess.run(
            [program, *arguments],
            env=environment | variables,
            cwd=cwd,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout

    versions = re.findall(r"^\d+", run("--list-sdks"), re.MULTILINE)
    if max(map(int, versions), default=0) < 10:
        pytest.skip(f"{program} has no SDK for .NET 10")
    return run


@pytest.fixture(scope="module")
def _built(dotnet):
    dotnet("build", SOURCES, *RELEASE, "-maxcpucount:1", f"-p:PixweldNativeLibrary={LIBRARY}")


@pytest.fixture(scope="module")
def package(dotnet, _built, tmp_path_factory):
    feed = tmp_path_factory.mktemp("feed")
    library = f"-p:PixweldNativeLibrary={LIBRARY}"
    dotnet("pack", SOURCES / "Pixweld", *RELEASE, "--no-build", "--output", feed, library)
    (path,) = feed.iterdir()
    return path


@pytest.mark.usefixtures("_built")
@pytest.mark.parametrize("group", GROUPS)
def test_on_the_cpu(dotnet, group):
    assert "and 0 failed on cpu" in dotnet(CHECKS, "cpu", PROGRAM, group)


@pytest.mark.usefixtures("_built")
def test_page_locked_images_and_timing_on_the_emulated_gpu(dotnet):
    if not EMULATOR.exists():
        pytest.skip("this build has no CUDA backend")
    output = dotnet(CHECKS, "gpu", PROGRAM, "RealTime", PIXWELD_CUDA_DRIVER=EMULATOR, PIXWELD_NVRTC=EMULATOR)
    assert "and 0 failed on gpu" in output


@pytest.mark.usefixtures("_built")
def test_a_check_that_fails_is_noticed(dotnet):
    assert "GpuException" in dotnet(CHECKS, "gpu", PROGRAM, "RealTime", status=1)


@pytest.mark.usefixtures("_built")
def test_the_sample_agrees_with_its_plain_filters(dotnet):
    output = dotnet(SAMPLE, "--quick")
    assert "runs on the CPU" in output
    rows = re.findall(r"^(\w+)\(.*?(?: +[\d.]+){6}(?: +[\d.]+x){2}$", output, re.MULTILINE)
    assert rows == ["box", "laplacian", "median", "median", "gray"] * 2


def test_the_package_holds_the_native_library_and_has_its_version(package):
    assert package.name == f"Pixweld.{pixweld('--version').stdout.split()[-1]}.nupkg"
    with zipfile.ZipFile(package) as archive:
        assert archive.read("runtimes/linux-x64/native/libpixweld.so") == LIBRARY.read_bytes()
        assert "lib/net10.0/Pixweld.xml" in archive.namelist()


@pytest.mark.usefixtures("_built")
def test_packing_without_the_native_library_says_what_to_do(dotnet, tmp_path):
    library = f"-p:PixweldNativeLibrary={tmp_path / 'absent.so'}"
    output = dotnet("pack", SOURCES / "Pixweld", *RELEASE, "--no-build", library, status=1)
    assert "absent.so is missing. Run scripts/build" in output


def test_the_examples_of_the_page_print_what_they_say_in_a_fresh_project(dotnet, package, tmp_path):
    page = (ROOT / "docs/dotnet.md").read_text(encoding="utf-8")
    examples = re.findall(r"^```csharp\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    # The examples are joined into one program, since each build takes seconds.
    using = re.compile(r"^using [\w.]+;\n", re.MULTILINE)
    directives = sorted(set(using.findall("".join(examples))))
    blocks = [f"{{\n{using.sub('', example)}}}\n" for example in examples]
    (tmp_path / "Program.cs").write_text("".join(directives + blocks))
    (tmp_path / "Consumer.csproj").write_text(CONSUMER)
    save(tmp_path / "aerials/field.tif")

    dotnet("build", "--source", package.parent, "--output", "out", cwd=tmp_path)
    promised = re.findall(r"Console\.WriteLine\(.*// (.*)", "".join(examples))
    assert len(promised) == len(examples) > 0
    assert dotnet("out/Consumer.dll", cwd=tmp_path).splitlines() == promised
    assert (tmp_path / "output/field_bright.tif").exists()
