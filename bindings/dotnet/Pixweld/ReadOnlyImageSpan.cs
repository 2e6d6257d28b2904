using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Pixweld.Interop;

namespace Pixweld;

/// <summary>
/// A read-only reference to pixels that the caller owns. A call pins them, and does not copy them.
/// </summary>
/// <remarks>
/// A span begins with the row at the lowest address: the top row, or with a negative stride the bottom one.
/// If it is too short for its layout, the constructor throws an <see cref="ArgumentException"/>.
/// </remarks>
public readonly unsafe ref struct ReadOnlyImageSpan
{
    private readonly ref byte top;
    private readonly PageLockedImage? owner;

    /// <summary>Wraps bytes that hold an image of any format.</summary>
    public ReadOnlyImageSpan(ReadOnlySpan<byte> pixels, ImageLayout layout)
        : this(ref TopRow(pixels, layout), layout, null) { }

    /// <summary>Wraps 32-bit pixels. The stride still counts bytes.</summary>
    public ReadOnlyImageSpan(ReadOnlySpan<int> pixels, ImageLayout layout)
        : this(ref TopRow(pixels, layout), layout, null) { }

    /// <summary>Wraps 32-bit pixels. The stride still counts bytes.</summary>
    public ReadOnlyImageSpan(ReadOnlySpan<uint> pixels, ImageLayout layout)
        : this(ref TopRow(pixels, layout), layout, null) { }

    /// <summary>Wraps unmanaged memory, such as a locked bitmap. Its size cannot be checked.</summary>
    /// <param name="scan0">The first pixel of the top row, whatever the sign of the stride.</param>
    /// <param name="layout">The size, stride and format.</param>
    public ReadOnlyImageSpan(nint scan0, ImageLayout layout) : this(ref *(byte*)scan0, layout, null) { }

    internal ReadOnlyImageSpan(ref byte top, ImageLayout layout, PageLockedImage? owner)
    {
        this.top = ref top;
        Layout = layout;
        this.owner = owner;
    }

    /// <summary>The size, stride and format.</summary>
    public ImageLayout Layout { get; }

    internal ref byte GetPinnableReference() => ref top;

    internal EngineHandle.Lease HoldOwner() => owner is null ? default : owner.Handle.Hold();

    /// <param name="pinned">The address that a fixed statement gives for this span.</param>
    /// <param name="room">A stack buffer for the format's name. It must outlive the view.</param>
    internal NativeView ToNative(byte* pinned, byte* room) => Layout.ToNative(room) with
    {
        Data = pinned,
        Memory = owner is { IsPageLocked: true } ? MemoryKind.Pinned : MemoryKind.Host,
    };

    private static ref byte TopRow<T>(ReadOnlySpan<T> pixels, ImageLayout layout) where T : unmanaged
    {
        var extent = Extent.Of(layout);
        long bytes = (long)pixels.Length * sizeof(T);
        if (bytes < extent.Bytes)
        {
            throw new ArgumentException(
                $"{layout.Width}x{layout.Height} of {layout.Format} with a stride of {layout.Stride} takes "
                + $"{extent.Bytes} bytes, but the span has {bytes}", nameof(pixels));
        }
        ref byte lowest = ref Unsafe.As<T, byte>(ref MemoryMarshal.GetReference(pixels));
        return ref Unsafe.Add(ref lowest, (nint)extent.Top);
    }
}
