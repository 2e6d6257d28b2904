using System.Text.RegularExpressions;

namespace Pixweld.Tests;

/// <summary>Checks the memory formats other than 32-bit ARGB.</summary>
internal sealed class Formats : Checks
{
    /// <summary>
    /// Asks the command for the formats, so that a new one is checked without being added here.
    /// </summary>
    private IEnumerable<(string Name, bool HasPlanes)> All()
    {
        string list = Command.Run("formats").Split("Memory formats")[1];
        MatchCollection lines = Regex.Matches(list, @"^  (\w+) +(.*)$", RegexOptions.Multiline);
        Require(lines.Count >= 32);
        return lines.Select(line => (line.Groups[1].Value, Regex.IsMatch(line.Value, "planes|a plane of")));
    }

    public void EachGivesTheCommandsBytesAndStaysInsideItsSpan()
    {
        using var convert = new Pipeline("");
        ImageLayout gray = Small with { Format = "gray" };
        byte[] source = Noise(gray);
        foreach ((string name, bool hasPlanes) in All())
        {
            ImageLayout packed = Small with { Format = name };
            byte[] expected = Command.Result("", source, gray, "--raw-out", name, "--matrix", "709");
            foreach (int stride in hasPlanes ? (int[])[0, 149, 150, 512] : [0, 301, 512, -301])
            {
                ImageLayout layout = packed with { Stride = stride };
                int size = (int)layout.GetByteCount();
                byte[] guarded = Blank(3 * size);
                var image = new ImageSpan(guarded.AsSpan(size, size), layout);
                convert.Run(new(source, gray), image, Device);
                RequireSame(guarded.AsSpan(0, size), Blank(size), layout);
                RequireSame(guarded.AsSpan(2 * size), Blank(size), layout);

                byte[] repacked = Blank(expected.Length);
                convert.Run(image, new(repacked, packed), Device);
                RequireSame(repacked, expected, layout);
                if (!hasPlanes) RequireSame(guarded.AsSpan(size, size), Strided(expected, layout), layout);
                RequireThrows<ArgumentException>(
                    () => _ = new ImageSpan(new byte[size - 1], layout), "span has");
            }
        }
    }

    public void PlanesFollowEachOtherAsADecoderLaysThemOut()
    {
        Require(new ImageLayout(1920, 1080, 2048, "nv12").GetByteCount() == 2048 * 1619 + 1920);
        Require(new ImageLayout(1920, 1080, 2048, "yuv420p").GetByteCount() == 1024 * 3239 + 960);
        Require(new ImageLayout(1920, 1080, 4096, "p010le").GetByteCount() == 4096 * 1619 + 3840);
        Require(new ImageLayout(10, 2, 32, "gray16le").GetByteCount() == 52);
    }

    public void AnUnusedByteOfZeroHidesNoColour()
    {
        using var pipeline = new Pipeline("resize(2, 1)");
        uint[] source = [.. Enumerable.Repeat(0x00204060u, 8)];
        uint[] target = new uint[2];
        pipeline.Run(new(source, new(4, 2, Format: "bgr0")), new(target, new(2, 1, Format: "bgr0")), Device);
        Require(target is [0xFF204060, 0xFF204060]);
    }

    public void ADerivedSideIsEvenWhereChromaIsSubsampled()
    {
        using var pipeline = new Pipeline("resize(height=480)");
        var frame = new ImageLayout(1280, 720);
        Require(pipeline.GetOutputSize(frame) == (853, 480));
        Require(pipeline.GetOutputSize(frame, "nv12") == (854, 480));
        Require(pipeline.GetOutputSize(frame with { Format = "nv12" }) == (854, 480));
    }

    public void YuvHasAMatrixAndARange()
    {
        using var convert = new Pipeline("");
        ImageLayout nv12 = Small with { Format = "nv12" };
        byte[] source = Noise(nv12);
        foreach (YuvMatrix matrix in Enum.GetValues<YuvMatrix>())
        {
            foreach (YuvRange range in Enum.GetValues<YuvRange>())
            {
                byte[] target = Blank(Small.GetByteCount());
                ImageLayout layout = nv12 with { Matrix = matrix, Range = range };
                convert.Run(new(source, layout), new(target, Small), Device);
                string[] options =
                    ["--raw-out", "bgra", "--matrix", $"{matrix}"[2..], "--range", $"{range}".ToLower()];
                RequireSame(target, Command.Result("", source, nv12, options), (matrix, range));
            }
        }
    }
}
