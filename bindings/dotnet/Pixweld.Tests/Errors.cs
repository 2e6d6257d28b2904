namespace Pixweld.Tests;

/// <summary>Checks that invalid requests throw, and write nothing.</summary>
internal sealed class Errors : Checks
{
    private readonly Pipeline pipeline = new("invert()");
    private readonly byte[] source = Noise(Small);
    private readonly byte[] target = Blank(Small.GetByteCount());

    public void AWrongPipeline()
    {
        RequireThrows<FormatException>(() => _ = new Pipeline("exposre(1.5)"), "did you mean 'exposure'");
        RequireThrows<FormatException>(() => _ = new Pipeline("convolve('größe.txt')"), "größe.txt");
        RequireThrows<ArgumentException>(() => _ = new Pipeline("invert()\0 | gray()"), "NUL");
        RequireThrows<ArgumentNullException>(() => _ = new Pipeline(null!), "steps");
        using var crop = new Pipeline("crop(0, 0, 100, 100)");
        RequireThrows<ArgumentException>(() => crop.GetOutputSize(Small), "crop");
    }

    public void AWrongLayout()
    {
        (ImageLayout Layout, string Message)[] cases =
        [
            (default, "format"),
            (Small with { Height = 22 }, "the span has 3108"),
            (Small with { Stride = 152 }, "the span has"),
            (Small with { Stride = -152 }, "the span has"),
            (Small with { Stride = int.MaxValue }, "the span has"),
            (Small with { Stride = int.MinValue }, "the span has"),
            (Small with { Height = int.MaxValue, Width = 1, Stride = int.MinValue }, "pitch"),
            (Small with { Height = 32768, Width = 32768 }, "takes 4294967296 bytes"),
            (Small with { Height = int.MaxValue, Width = int.MaxValue }, "not a possible size"),
            (Small with { Width = -37, Height = -21 }, "not a possible size"),
            (Small with { Stride = 37 }, "a row takes 148 bytes"),
            (Small with { Stride = -147 }, "a row takes 148 bytes"),
            (Small with { Format = "rgba64" }, "the span has"),
            (Small with { Format = "rgbp", Stride = 111 }, "the span has"),
            (Small with { Format = "nv12", Stride = 128 }, "the span has"),
            (Small with { Format = "nv12", Stride = int.MaxValue }, "the span has"),
            (Small with { Format = "nv12", Stride = 36 }, "a row takes 37 bytes"),
            (Small with { Format = "nv12", Stride = -40 }, "bottom-up"),
            (Small with { Format = "nv12", Matrix = (YuvMatrix)9 }, "YuvMatrix"),
            (Small with { Format = "nv12", Range = (YuvRange)9 }, "YuvRange"),
            (Small with { Format = "argb32" }, "argb32"),
            (Small with { Format = "" }, "format"),
            (Small with { Format = "gray\0f32" }, "NUL"),
            (Small with { Format = new string('é', 40) }, "so long"),
        ];
        foreach ((ImageLayout layout, string message) in cases)
        {
            Refused(() => pipeline.Run(new(source, layout), new(target, Small), Device), message);
            Refused(() => pipeline.Run(new(source, Small), new(target, layout), Device), message);
        }
        Refused(() => _ = new ImageSpan(new int[37 * 21 - 1], Small), "span has 3104");
        Refused(() => _ = new ImageSpan(new uint[37 * 21 - 1], Small), "span has 3104");
        RequireThrows<ArgumentException>(() => pipeline.GetOutputSize(default), "format");
        RequireThrows<ArgumentException>(() => _ = new PageLockedImage(default), "format");
        RequireThrows<ArgumentException>(() => _ = new PageLockedImage(new(-1, 1)), "not a possible size");
    }

    public void ImagesThatDoNotGoTogether()
    {
        Refused(() => pipeline.Run(new(source, Small), new(target, new(21, 37)), Device), "37x21");
        ImageLayout gray = Small with { Format = "gray" };
        Refused(() => pipeline.Run(new(source, Small), new(target, gray), Device), "channel");
        var row = new ImageLayout(37, 1);
        Refused(() => pipeline.Run(new(target, row), new(target.AsSpan(4), row), Device), "overlap");
    }

    public void MissingPixels()
    {
        Refused(() => pipeline.Run(default, new(target, Small), Device), "format");
        Refused(() => pipeline.Run(new(source, Small), default, Device), "format");
        Refused(() => pipeline.Run(new(IntPtr.Zero, Small), new(target, Small), Device), "no data");
        Refused(() => pipeline.Run(new(source, Small), new(IntPtr.Zero, Small), Device), "no data");
        Refused(() => pipeline.Run(new((byte[]?)null, Small), new(target, Small), Device), "the span has 0");
        Refused(() => pipeline.Run((PageLockedImage)null!, new(target, Small), Device), "image");
    }

    public void WrongOptions()
    {
        void Run(string device, int threads = 0) =>
            pipeline.Run(new(source, Small), new(target, Small), device, threads);

        Refused(() => Run("tpu"), "tpu");
        Refused(() => Run("cpu\0"), "NUL");
        Refused(() => Run(null!), "device");
        Refused(() => Run(Device, threads: -1), "threads");
        RequireThrows<GpuException>(() => Run("gpu:99"), "");
        Require(Engine.GpuName(99) is null);
    }

    public void TooMuchMemory()
    {
        // This is more memory than any process can address.
        var layout = new ImageLayout(1 << 24, 1 << 24, Format: "rgba64");
        RequireThrows<InsufficientMemoryException>(() => _ = new PageLockedImage(layout, gpu: 99), "memory");
    }

    private void Refused(Action action, string message)
    {
        RequireThrows<ArgumentException>(action, message);
        RequireSame(target, Blank(target.Length), message);
    }
}
