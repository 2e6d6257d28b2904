using Pixweld.Interop;

namespace Pixweld;

/// <summary>How the pixels of an image are stored in memory.</summary>
/// <param name="Width">In pixels.</param>
/// <param name="Height">In pixels.</param>
/// <param name="Stride">Bytes from a row to the one below: 0 for no padding, negative for bottom-up.</param>
/// <param name="Format">
/// A name from <c>pixweld formats</c>, such as "gray", "bgr24" or "nv12". The default, "bgra", is what .NET
/// calls 32-bit ARGB: each pixel is the integer 0xAARRGGBB. Where the highest byte is unused, as in
/// Format32bppRgb and Bgr32, it is "bgr0".
/// </param>
public readonly record struct ImageLayout(int Width, int Height, int Stride = 0, string Format = "bgra")
{
    /// <summary>Whether colour has been multiplied by alpha, as in PArgb.</summary>
    public bool Premultiplied { get; init; }

    /// <summary>The matrix of a YUV format. Other formats ignore it.</summary>
    public YuvMatrix Matrix { get; init; }

    /// <summary>The range of a YUV format. Other formats ignore it.</summary>
    public YuvRange Range { get; init; }

    /// <summary>The bytes that a buffer needs for this image.</summary>
    /// <exception cref="ArgumentException">No image can have this layout.</exception>
    public long GetByteCount() => Extent.Of(this).Bytes;

    /// <param name="room">A stack buffer for the format's name. It must outlive the view.</param>
    internal unsafe NativeView ToNative(byte* room) => new()
    {
        Width = Width,
        Height = Height,
        Pitch = Stride,
        Format = Text.Name(Format, room, "format"),
        Alpha = Premultiplied ? Text.Literal("premultiplied"u8) : null,
        Matrix = Matrix switch
        {
            YuvMatrix.Bt709 => null,
            YuvMatrix.Bt601 => Text.Literal("601"u8),
            YuvMatrix.Bt2020 => Text.Literal("2020"u8),
            _ => throw new ArgumentException($"{Matrix} is not a {nameof(YuvMatrix)}"),
        },
        Range = Range switch
        {
            YuvRange.Limited => null,
            YuvRange.Full => Text.Literal("full"u8),
            _ => throw new ArgumentException($"{Range} is not a {nameof(YuvRange)}"),
        },
    };
}
