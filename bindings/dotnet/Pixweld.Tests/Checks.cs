using System.Runtime.CompilerServices;

namespace Pixweld.Tests;

/// <summary>The base class of the groups of checks. Each public method of a group is one check.</summary>
internal abstract class Checks
{
    protected const byte Padding = 0xA5;

    protected static readonly ImageLayout Small = new(37, 21);

    public string Device { get; set; } = null!;

    public Command Command { get; set; } = null!;

    protected bool OnGpu => Device != "cpu";

    protected static byte[] Noise(ImageLayout layout, int seed = 0)
    {
        byte[] pixels = new byte[layout.GetByteCount()];
        new Random(seed).NextBytes(pixels);
        return pixels;
    }

    protected static byte[] Blank(long bytes)
    {
        byte[] pixels = new byte[bytes];
        Array.Fill(pixels, Padding);
        return pixels;
    }

    /// <summary>
    /// Lays out rows at a stride, independently of the binding. The last row has no padding.
    /// </summary>
    protected static byte[] Strided(byte[] packed, ImageLayout layout)
    {
        int row = packed.Length / layout.Height;
        int step = layout.Stride == 0 ? row : Math.Abs(layout.Stride);
        byte[] pixels = Blank(step * (layout.Height - 1) + row);
        for (int y = 0; y < layout.Height; y++)
            Array.Copy(packed, y * row, pixels, step * (layout.Stride < 0 ? layout.Height - 1 - y : y), row);
        return pixels;
    }

    protected static void Require(
        bool condition, [CallerArgumentExpression(nameof(condition))] string text = "")
    {
        if (!condition) throw new CheckFailed($"not true: {text}");
    }

    protected static void RequireSame(
        ReadOnlySpan<byte> actual, ReadOnlySpan<byte> expected, object? where = null)
    {
        if (!actual.SequenceEqual(expected))
            throw new CheckFailed($"differs from byte {actual.CommonPrefixLength(expected)} on {where}");
    }

    protected static void RequireThrows<T>(Action action, string message) where T : Exception
    {
        try
        {
            action();
        }
        catch (T error) when (error.Message.Contains(message))
        {
            return;
        }
        throw new CheckFailed($"no {typeof(T).Name} that says '{message}'");
    }

    private sealed class CheckFailed(string message) : Exception(message);
}
