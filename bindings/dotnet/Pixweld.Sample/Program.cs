// Filters 32-bit ARGB images with pixweld and with Parallel.For, and prints the latencies side by side.
using Pixweld;
using Pixweld.Sample;

if (args is not ([] or ["--quick"]))
{
    Console.Error.WriteLine("Usage: Pixweld.Sample [--quick]    --quick runs small images, and only once");
    return 2;
}
bool quick = args.Length > 0;
ImageLayout[] layouts = quick ? [new(192, 108), new(384, 216)] : [new(1920, 1080), new(3840, 2160)];
Bench bench = quick ? new(TimeSpan.Zero, 1) : new(TimeSpan.FromSeconds(0.4), 5);

// gray() may differ by one code value, as integers and floats round a tie differently.
(string Steps, string Method, int Tolerance, Action<Plain> RunPlain)[] filters =
[
    ("box(3)", "", 0, plain => plain.Mean()),
    ("laplacian()", "", 0, plain => plain.Laplacian()),
    ("median(3)", "Span.Sort", 0, plain => plain.MedianBySorting()),
    ("median(3)", "sorting network", 0, plain => plain.MedianByNetwork()),
    ("gray()", "", 1, plain => plain.Gray()),
];

string? gpu = Engine.GpuName();
string device = gpu is null ? "cpu" : "gpu";
Console.WriteLine($"pixweld {Engine.Version} runs on {gpu ?? "the CPU, as no GPU is usable"}.");
Console.WriteLine($"Parallel.For has {Environment.ProcessorCount} cores. Times are medians, in ms.");
Console.WriteLine("The stages are timed apart. In a whole call, which includes the transfers, they overlap.");

foreach (ImageLayout layout in layouts)
{
    byte[] source = MakeImage(layout);
    byte[] target = new byte[source.Length];
    byte[] plainTarget = new byte[source.Length];
    var plain = new Plain(source, plainTarget, layout.Width, layout.Height);
    using var lockedSource = new PageLockedImage(layout);
    using var lockedTarget = new PageLockedImage(layout);
    lockedSource.Access<byte>(pixels => source.CopyTo(pixels));

    string locked = lockedSource.IsPageLocked ? "locked" : "native";
    Console.WriteLine();
    string size = $"{layout.Width}x{layout.Height}";
    PrintRow(size, "", "", "", "call,", "call,", "Parallel", "speed-up,", "speed-up,");
    PrintRow("", "upload", "kernel", "download", locked, "array", ".For", locked, "array");
    foreach ((string steps, string method, int tolerance, Action<Plain> runPlain) in filters)
    {
        using var pipeline = new Pipeline(steps);
        void RunLocked() => pipeline.Run(lockedSource, lockedTarget, device);
        void RunArray() => pipeline.Run(new(source, layout), new(target, layout), device);

        RunLocked();
        RunArray();
        runPlain(plain);
        bool same = target.Zip(plainTarget).All(pair => Math.Abs(pair.First - pair.Second) <= tolerance);
        lockedTarget.Access<byte>(pixels => same &= pixels.SequenceEqual(target));
        if (!same)
        {
            Console.Error.WriteLine($"The results of {steps} differ.");
            return 1;
        }

        List<Timing> stages = bench.Repeat(() => pipeline.RunTimed(lockedSource, lockedTarget, device));
        double lockedTime = bench.Milliseconds(RunLocked);
        double arrayTime = bench.Milliseconds(RunArray);
        double plainTime = bench.Milliseconds(() => runPlain(plain));
        PrintRow(
            method == "" ? steps : $"{steps} v. {method}",
            $"{Bench.Median(stages.Select(timing => timing.Upload)):F3}",
            $"{Bench.Median(stages.Select(timing => timing.Kernel)):F3}",
            $"{Bench.Median(stages.Select(timing => timing.Download)):F3}",
            $"{lockedTime:F3}",
            $"{arrayTime:F3}",
            $"{plainTime:F3}",
            $"{plainTime / lockedTime:F1}x",
            $"{plainTime / arrayTime:F1}x");
    }
}
return 0;

static void PrintRow(string title, params string[] cells) =>
    Console.WriteLine(title.PadRight(28) + string.Concat(cells.Select(cell => cell.PadLeft(10))));

// Opaque gradients, with a camera's noise.
static byte[] MakeImage(ImageLayout layout)
{
    var random = new Random(1);
    byte Noisy(int level) => (byte)Math.Clamp(level + random.Next(-12, 13), 0, 255);

    byte[] pixels = new byte[layout.GetByteCount()];
    for (int y = 0, at = 0; y < layout.Height; y++)
    {
        for (int x = 0; x < layout.Width; x++)
        {
            pixels[at++] = Noisy(255 * x / layout.Width);
            pixels[at++] = Noisy(255 * y / layout.Height);
            pixels[at++] = Noisy((x + y) / 4 % 256);
            pixels[at++] = 255;
        }
    }
    return pixels;
}
