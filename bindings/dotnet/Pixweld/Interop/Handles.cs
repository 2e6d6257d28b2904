using System.Runtime.InteropServices;

namespace Pixweld.Interop;

/// <summary>A handle of the C API. It is destroyed once it is disposed and no lease holds it.</summary>
internal abstract class EngineHandle(string owner) : SafeHandle(0, ownsHandle: true)
{
    // SafeHandle alone would accept new users after Dispose, for as long as an earlier user holds it.
    private volatile bool disposed;

    public override bool IsInvalid => handle == 0;

    public Lease Hold()
    {
        if (disposed) ThrowDisposed();
        bool held = false;
        DangerousAddRef(ref held);
        return new Lease(this);
    }

    protected override void Dispose(bool disposing)
    {
        disposed = true;
        base.Dispose(disposing);
    }

    private void ThrowDisposed() => throw new ObjectDisposedException(owner);

    /// <summary>
    /// Keeps a handle from being destroyed while it is in use. The default lease holds none.
    /// </summary>
    public readonly ref struct Lease(EngineHandle? held)
    {
        public nint Value => held?.handle ?? 0;

        public void Dispose() => held?.DangerousRelease();
    }
}

internal sealed class PipelineHandle() : EngineHandle(nameof(Pipeline))
{
    protected override bool ReleaseHandle() => Native.PipelineDestroy(handle) == Status.Ok;
}

internal sealed class ReportHandle() : EngineHandle(nameof(FileReport))
{
    protected override bool ReleaseHandle() => Native.ReportDestroy(handle) == Status.Ok;
}

internal sealed class BufferHandle() : EngineHandle(nameof(PageLockedImage))
{
    private long pressure;

    /// <summary>
    /// Reports the native memory to the garbage collector, which would otherwise see a small object and be in
    /// no hurry to finalize it.
    /// </summary>
    public void AddPressure(long bytes)
    {
        pressure = bytes;
        if (pressure > 0) GC.AddMemoryPressure(pressure);
    }

    protected override bool ReleaseHandle()
    {
        if (pressure > 0) GC.RemoveMemoryPressure(pressure);
        return Native.BufferDestroy(handle) == Status.Ok;
    }
}
