using System.Runtime.InteropServices;
using Pixweld.Interop;

namespace Pixweld;

/// <summary>
/// An image in page-locked memory, which a GPU copies at the full speed of PCIe. Locking is slow, so keep the
/// image from frame to frame. If it is disposed while in use, the memory lasts until that use ends.
/// </summary>
public sealed unsafe class PageLockedImage : IDisposable
{
    private const int DefaultGpu = -1;

    private readonly byte* data;
    private readonly Extent extent;

    /// <summary>Allocates zeroed memory: page-locked if any GPU is usable, and otherwise ordinary.</summary>
    /// <param name="layout">The size, stride and format.</param>
    public PageLockedImage(ImageLayout layout) : this(DefaultGpu, layout)
    {
    }

    /// <summary>Allocates zeroed memory: page-locked if the GPU is usable, and otherwise ordinary.</summary>
    /// <param name="layout">The size, stride and format.</param>
    /// <param name="gpu">The GPU whose driver locks the memory, counted from 0.</param>
    public PageLockedImage(ImageLayout layout, int gpu)
        : this(gpu >= 0 ? gpu : throw new ArgumentOutOfRangeException(nameof(gpu)), layout)
    {
    }

    private PageLockedImage(int gpu, ImageLayout layout)
    {
        Layout = layout;
        extent = Extent.Of(layout);
        var bytes = (nuint)extent.Bytes;
        Status status = Native.BufferCreate(bytes, MemoryKind.Pinned, gpu, out BufferHandle handle, out data);
        IsPageLocked = status == Status.Ok;
        if (status == Status.Device)
            status = Native.BufferCreate(bytes, MemoryKind.Host, 0, out handle, out data);
        status.ThrowIfFailed();
        Handle = handle;
        Handle.AddPressure(extent.Bytes);
        using EngineHandle.Lease lease = Handle.Hold();
        NativeMemory.Clear(data, bytes);
    }

    /// <summary>The size, stride and format.</summary>
    public ImageLayout Layout { get; }

    /// <summary>False if no GPU could lock the memory. The image works all the same.</summary>
    public bool IsPageLocked { get; }

    internal BufferHandle Handle { get; }

    /// <summary>The image, as an output.</summary>
    public static implicit operator ImageSpan(PageLockedImage image) => new((ReadOnlyImageSpan)image);

    /// <summary>The image, as an input.</summary>
    public static implicit operator ReadOnlyImageSpan(PageLockedImage image)
    {
        ArgumentNullException.ThrowIfNull(image);
        return new(ref image.data[image.extent.Top], image.Layout, image);
    }

    /// <summary>Passes the memory, from its lowest address, to an action that reads or writes it.</summary>
    /// <remarks>
    /// The span is not returned, because it keeps no owner alive and could outlive the memory.
    /// </remarks>
    /// <typeparam name="T">Such as <see cref="byte"/>, or <see cref="uint"/> for 32-bit pixels.</typeparam>
    public void Access<T>(Action<Span<T>> action) where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(action);
        Access(action, static (Span<T> pixels, Action<Span<T>> each) => each(pixels));
    }

    /// <summary>
    /// Passes the memory and a state to an action, so that the action need not capture anything. The state
    /// may be a span.
    /// </summary>
    public void Access<T, TState>(TState state, Action<Span<T>, TState> action)
        where T : unmanaged
        where TState : allows ref struct
    {
        ArgumentNullException.ThrowIfNull(action);
        using EngineHandle.Lease lease = Handle.Hold();
        action(new Span<T>(data, checked((int)(extent.Bytes / sizeof(T)))), state);
    }

    /// <summary>Frees the memory. Any later use throws <see cref="ObjectDisposedException"/>.</summary>
    public void Dispose() => Handle.Dispose();
}
