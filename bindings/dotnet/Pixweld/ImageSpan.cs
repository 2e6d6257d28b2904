namespace Pixweld;

/// <summary>A writable reference to pixels that the caller owns. Row padding is never written.</summary>
/// <inheritdoc cref="ReadOnlyImageSpan" path="/remarks"/>
public readonly ref struct ImageSpan
{
    private readonly ReadOnlyImageSpan image;

    /// <inheritdoc cref="ReadOnlyImageSpan(ReadOnlySpan{byte}, ImageLayout)"/>
    public ImageSpan(Span<byte> pixels, ImageLayout layout) => image = new(pixels, layout);

    /// <inheritdoc cref="ReadOnlyImageSpan(ReadOnlySpan{int}, ImageLayout)"/>
    public ImageSpan(Span<int> pixels, ImageLayout layout) => image = new(pixels, layout);

    /// <inheritdoc cref="ReadOnlyImageSpan(ReadOnlySpan{uint}, ImageLayout)"/>
    public ImageSpan(Span<uint> pixels, ImageLayout layout) => image = new(pixels, layout);

    /// <inheritdoc cref="ReadOnlyImageSpan(nint, ImageLayout)"/>
    public ImageSpan(nint scan0, ImageLayout layout) => image = new(scan0, layout);

    internal ImageSpan(ReadOnlyImageSpan writable) => image = writable;

    /// <inheritdoc cref="ReadOnlyImageSpan.Layout"/>
    public ImageLayout Layout => image.Layout;

    /// <summary>The same pixels, as an input.</summary>
    public static implicit operator ReadOnlyImageSpan(ImageSpan span) => span.image;
}
