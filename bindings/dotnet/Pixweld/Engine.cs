using Pixweld.Interop;

namespace Pixweld;

/// <summary>Facts about the native library and the machine.</summary>
public static unsafe class Engine
{
    /// <summary>That of the native library, as "major.minor.patch".</summary>
    public static string Version => Text.Read(Native.Version());

    /// <summary>The name of a GPU, or null if it is not usable. Running on it then tells why.</summary>
    /// <param name="gpu">Counted from 0.</param>
    public static string? GpuName(int gpu = 0)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(gpu);
        Status status = Native.GpuName(gpu, out byte* name);
        if (status == Status.Device) return null;
        status.ThrowIfFailed();
        return Text.Read(name);
    }

    /// <summary>
    /// Gives back the GPU memory and the page-locked memory that is kept for later calls. Other calls may be
    /// running.
    /// </summary>
    public static void ReleaseGpuMemory() => Native.ReleaseGpuMemory().ThrowIfFailed();
}
