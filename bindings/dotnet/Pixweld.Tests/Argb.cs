using System.Runtime.InteropServices;

namespace Pixweld.Tests;

/// <summary>Checks 32-bit ARGB in each way that it can be passed to the binding.</summary>
internal sealed class Argb : Checks
{
    // The weights are asymmetric, so that rows in the wrong order change the result.
    private const string Steps = "correlate([[0.5, 0.25, 0], [0, 0.25, 0], [0, 0, 0]])";

    private static readonly int[] Strides = [0, 148, 149, 192, -148, -149, -192];

    private readonly byte[] source = Noise(Small);

    public void StepsGiveTheCommandsBytes()
    {
        foreach (string steps in (string[])
            ["", "box(3)", "laplacian()", "median(3)", "gray()", "resize(20, 9) | sobel()", "rotate(90)"])
        {
            using var pipeline = new Pipeline(steps);
            (int width, int height) = pipeline.GetOutputSize(Small);
            byte[] target = Blank(width * height * 4);
            pipeline.Run(new(source, Small), new(target, new(width, height)), Device);
            RequireSame(target, Command.Result(steps, source, Small), steps);
        }
    }

    public void StridesOfEitherSignLeavePaddingAndInputAlone()
    {
        using var pipeline = new Pipeline(Steps);
        byte[] expected = Command.Result(Steps, source, Small);
        foreach (ImageLayout from in Strides.Select(stride => Small with { Stride = stride }))
        {
            foreach (ImageLayout to in Strides.Select(stride => Small with { Stride = stride }))
            {
                byte[] input = Strided(source, from);
                byte[] output = Blank(to.GetByteCount());
                pipeline.Run(new(input, from), new(output, to), Device);
                RequireSame(output, Strided(expected, to), (from, to));
                RequireSame(input, Strided(source, from), (from, to));
            }
        }
    }

    public void ALockedBitmapIsChangedInPlace()
    {
        using var pipeline = new Pipeline(Steps);
        byte[] expected = Command.Result(Steps, source, Small);
        foreach (ImageLayout layout in Strides.Select(stride => Small with { Stride = stride }))
        {
            byte[] pixels = Strided(source, layout);
            using var pin = new PinnedGCHandle<byte[]>(pixels);
            int top = Math.Max(-layout.Stride, 0) * (layout.Height - 1);
            var bitmap = new ImageSpan(Marshal.UnsafeAddrOfPinnedArrayElement(pixels, top), layout);
            pipeline.Run(bitmap, bitmap, Device);
            RequireSame(pixels, Strided(expected, layout), layout);
        }
    }

    public void IntegersAreAlphaRedGreenAndBlue()
    {
        using var pipeline = new Pipeline("");
        ReadOnlySpan<int> signed = [0x11223344, 0, 0x55667708];
        Span<uint> unsigned = stackalloc uint[2];
        int[] back = new int[2];
        byte[] rgba = new byte[8];
        pipeline.Run(new(signed, new(1, 2, Stride: -8)), new(unsigned, new(1, 2)), Device);
        pipeline.Run(new(unsigned, new(2, 1)), new(back, new(2, 1)), Device);
        pipeline.Run(new(back, new(2, 1)), new(rgba, new(2, 1, Format: "rgba")), Device);
        RequireSame(rgba, [0x66, 0x77, 0x08, 0x55, 0x22, 0x33, 0x44, 0x11]);
    }

    public void PremultipliedAlphaIsReadAndWritten()
    {
        using var pipeline = new Pipeline("");
        var straight = new ImageLayout(1, 1);
        ImageLayout premultiplied = straight with { Premultiplied = true };
        uint[] pixel = [0x33FF6400];
        pipeline.Run(new(pixel, straight), new(pixel, premultiplied), Device);
        Require(pixel[0] == 0x33331400);
        pipeline.Run(new(pixel, premultiplied), new(pixel, straight), Device);
        Require(pixel[0] == 0x33FF6400);
    }

    public void AnEmptyImageNeedsNoMemory()
    {
        using var pipeline = new Pipeline(Steps);
        var empty = new ImageLayout(5, 0, Stride: -20);
        using var image = new PageLockedImage(empty);
        pipeline.Run(new(Array.Empty<byte>(), empty), image, Device);
        image.Access<byte>(pixels => Require(pixels.IsEmpty));
    }

    public void TheVersionAndTheStepsCanBeRead()
    {
        using var pipeline = new Pipeline("median(3)");
        Require(pipeline.ToString().Contains("replicate"));
        Require(Command.Run("--version").Contains(Engine.Version));
        Require(typeof(Engine).Assembly.GetName().Version!.ToString(3) == Engine.Version);
    }
}
