namespace Pixweld.Sample;

/// <summary>
/// The same filters in ordinary C#, for comparison: rows in parallel, no allocation and no SIMD. Edges are
/// replicated. The images are opaque, so the mean skips the weighting by alpha that pixweld does.
/// </summary>
internal sealed class Plain(byte[] source, byte[] target, int width, int height)
{
    private const int Channels = 4;
    private const int Alpha = 3;

    private delegate void RowFilter(
        ReadOnlySpan<byte> above, ReadOnlySpan<byte> row, ReadOnlySpan<byte> below, Span<byte> result);

    public void Mean() => EachRow(static (above, row, below, result) =>
    {
        for (int at = 0; at < row.Length; at++)
        {
            (int left, int right) = Neighbours(at, row.Length);
            int sum = above[left] + above[at] + above[right]
                + row[left] + row[at] + row[right]
                + below[left] + below[at] + below[right];
            result[at] = (byte)((sum + 4) / 9);
        }
    });

    public void Laplacian() => EachRow(static (above, row, below, result) =>
    {
        for (int pixel = 0; pixel < row.Length; pixel += Channels)
        {
            (int left, int right) = Neighbours(pixel, row.Length);
            for (int channel = 0; channel < Alpha; channel++)
            {
                int at = pixel + channel;
                int sum = above[at] + below[at] + row[left + channel] + row[right + channel] - 4 * row[at];
                result[at] = (byte)Math.Clamp(sum, 0, 255);
            }
            result[pixel + Alpha] = row[pixel + Alpha];
        }
    });

    public void Gray() => EachRow(static (_, row, _, result) =>
    {
        for (int at = 0; at < row.Length; at += Channels)
        {
            var gray = (byte)((114 * row[at] + 587 * row[at + 1] + 299 * row[at + 2] + 500) / 1000);
            result[at] = result[at + 1] = result[at + 2] = gray;
            result[at + Alpha] = row[at + Alpha];
        }
    });

    /// <summary>The median as it is usually written.</summary>
    public void MedianBySorting() => EachRow(static (above, row, below, result) =>
    {
        Span<byte> window = stackalloc byte[9];
        for (int at = 0; at < row.Length; at++)
        {
            (int left, int right) = Neighbours(at, row.Length);
            (window[0], window[1], window[2]) = (above[left], above[at], above[right]);
            (window[3], window[4], window[5]) = (row[left], row[at], row[right]);
            (window[6], window[7], window[8]) = (below[left], below[at], below[right]);
            window.Sort();
            result[at] = window[4];
        }
    });

    /// <summary>The median as someone who tunes it would write it.</summary>
    public void MedianByNetwork() => EachRow(static (above, row, below, result) =>
    {
        for (int at = 0; at < row.Length; at++)
        {
            (int left, int right) = Neighbours(at, row.Length);
            result[at] = (byte)MedianOfNine(
                above[left], above[at], above[right],
                row[left], row[at], row[right],
                below[left], below[at], below[right]);
        }
    });

    private static int MedianOfNine(int a, int b, int c, int d, int e, int f, int g, int h, int i)
    {
        Order(ref a, ref b); Order(ref b, ref c); Order(ref a, ref b);
        Order(ref d, ref e); Order(ref e, ref f); Order(ref d, ref e);
        Order(ref g, ref h); Order(ref h, ref i); Order(ref g, ref h);
        // The result is the median of the largest minimum, the middle median and the smallest maximum.
        Order(ref a, ref d); Order(ref d, ref g);
        Order(ref b, ref e); Order(ref e, ref h); Order(ref b, ref e);
        Order(ref f, ref i); Order(ref c, ref f);
        Order(ref c, ref e); Order(ref e, ref g); Order(ref c, ref e);
        return e;
    }

    /// <summary>Sorts two values without a branch, which would be mispredicted on noisy images.</summary>
    private static void Order(ref int low, ref int high)
    {
        int difference = high - low;
        int shortfall = difference & (difference >> 31);
        low += shortfall;
        high -= shortfall;
    }

    private static (int Left, int Right) Neighbours(int at, int length) =>
        (at >= Channels ? at - Channels : at, at + Channels < length ? at + Channels : at);

    private void EachRow(RowFilter filter) => Parallel.For(0, height, y => filter(
        Row(source, y - 1), Row(source, y), Row(source, y + 1), Row(target, y)));

    private Span<byte> Row(byte[] image, int y) =>
        image.AsSpan(Math.Clamp(y, 0, height - 1) * width * Channels, width * Channels);
}
