using Pixweld.Interop;

namespace Pixweld;

/// <summary>Facts about the native library and the machine.</summary>
public static unsafe class Engine
{
    /// <summary>The version of the native library, as "major.minor.patch".</summary>
    public static string Version => Text.Read(Native.Version());

    /// <summary>
    /// The name of a GPU, or null if it is not usable. Running on it then throws the reason.
    /// </summary>
    /// <param name="gpu">The GPU's number, counted from 0.</param>
    public static string? GpuName(int gpu = 0)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(gpu);
        Status status = Native.GpuName(gpu, out byte* name);
        if (status == Status.Device) return null;
        status.ThrowIfFailed();
        return Text.Read(name);
    }

    /// <summary>
    /// Frees the GPU memory and the page-locked memory that pixweld caches for later calls. Other calls may
    /// be running.
    /// </summary>
    public static void ReleaseGpuMemory() => Native.ReleaseGpuMemory().ThrowIfFailed();
}
