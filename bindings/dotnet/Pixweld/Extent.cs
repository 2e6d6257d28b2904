using Pixweld.Interop;

namespace Pixweld;

/// <summary>The memory that the engine may touch for a layout. All bounds checks rely on it.</summary>
/// <param name="Bytes">The length, from the lowest address to the highest.</param>
/// <param name="Top">The offset of the top row from the lowest address.</param>
internal readonly record struct Extent(long Bytes, long Top)
{
    public static unsafe Extent Of(in ImageLayout layout)
    {
        byte* format = stackalloc byte[Text.NameSize];
        Native.ViewBytes(layout.ToNative(format), out nuint bytes).ThrowIfFailed();
        long top = layout.Stride < 0 && bytes > 0 ? -(long)layout.Stride * (layout.Height - 1) : 0;
        return new(checked((long)bytes), top);
    }
}
