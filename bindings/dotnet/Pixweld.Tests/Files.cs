namespace Pixweld.Tests;

/// <summary>Checks RunFiles and its report.</summary>
internal sealed class Files : Checks
{
    public void AFolderGivesTheCommandsFilesAndAReport()
    {
        string folder = Directory.CreateDirectory(Command.PathOf("größe")).FullName;
        string good = Path.Join(folder, "a.pgm");
        File.WriteAllBytes(good, [.. "P5 37 21 255\n"u8, .. Noise(Small with { Format = "gray" })]);
        File.WriteAllText(Path.Join(folder, "b.tif"), "not an image");
        string expected = Command.PathOf("expected.pgm");
        Command.Run("run", "median(3)", good, "-o", expected, "--device", "cpu", "--quiet");

        using var pipeline = new Pipeline("median(3)");
        string output = Command.PathOf("output");
        FileReport report = pipeline.RunFiles([folder], output, "suffix=_clean", $"device={Device}");
        Require(report is { Failed: 1, Files: [{ Error: null, Skipped: false }, { Error.Length: > 0 }] });
        Require(report.Device.StartsWith(Device));
        Require(report.Files[0].Input == good);
        Require(report.Files[0].Output == Path.Join(output, "a_clean.pgm"));
        RequireSame(File.ReadAllBytes(report.Files[0].Output), File.ReadAllBytes(expected));

        report = pipeline.RunFiles([good], output, "suffix=_clean", "skip-existing");
        Require(report is { Failed: 0, Files: [{ Error: null, Skipped: true }] });
    }

    public void InPlaceNeedsNoOutputAndOtherFilesAreCounted()
    {
        string folder = Directory.CreateDirectory(Command.PathOf("in-place")).FullName;
        string image = Path.Join(folder, "a.pgm");
        File.WriteAllBytes(image, [.. "P5 2 1 255\n"u8, 10, 20]);
        File.WriteAllText(Path.Join(folder, "b.nef"), "other");

        using var pipeline = new Pipeline("invert()");
        RequireThrows<ArgumentException>(() => pipeline.RunFiles([folder], null), "the output has no name");
        FileReport report = pipeline.RunFiles([folder], null, "in-place", "allow-loss", $"device={Device}");
        Require(report is { Failed: 0, PassedOver.Count: 1 } && report.PassedOver["camera raw"] == 1);
        Require(File.ReadAllBytes(image) is [.., 245, 235]);
    }

    public void AWrongRequestThrows()
    {
        using var pipeline = new Pipeline("");
        string input = Command.PathOf("absent.tif");
        string output = Command.PathOf("unwritten");
        RequireThrows<ArgumentException>(() => pipeline.RunFiles([input], output, "sufix=_x"), "sufix");
        RequireThrows<ArgumentException>(() => pipeline.RunFiles([input + "\0"], output), "NUL");
        RequireThrows<ArgumentException>(() => pipeline.RunFiles([input], output + "\0"), "NUL");
        RequireThrows<ArgumentNullException>(() => pipeline.RunFiles([null!], output), "inputs");
        RequireThrows<ArgumentNullException>(() => pipeline.RunFiles(null!, output), "inputs");
        Require(!Path.Exists(output));
    }
}
