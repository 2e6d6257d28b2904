namespace Pixweld.Interop;

internal enum Status
{
    Ok,
    Usage,
    Pipeline,
    File,
    Device,
    Memory,
}

internal static class StatusExtensions
{
    /// <summary>The message belongs to the thread, so this must come straight after the call.</summary>
    public static unsafe void ThrowIfFailed(this Status status)
    {
        if (status == Status.Ok) return;
        string message = Text.Read(Native.LastError());
        throw status switch
        {
            Status.Usage => new ArgumentException(message),
            Status.Pipeline => new FormatException(message),
            Status.File => new IOException(message),
            Status.Device => new GpuException(message),
            Status.Memory => new InsufficientMemoryException(message),
            _ => new InvalidOperationException(message),
        };
    }
}
