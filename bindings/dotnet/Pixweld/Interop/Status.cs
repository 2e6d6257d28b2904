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
    /// <summary>
    /// Throws the exception for a failed status. Call it straight after the native function, as the message
    /// is that of the thread's latest failure.
    /// </summary>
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
