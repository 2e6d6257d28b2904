// The structures of pixweld/pixweld.h, member for member.
using System.Runtime.InteropServices;

namespace Pixweld.Interop;

internal enum MemoryKind
{
    Host,
    Pinned,
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct NativeView()
{
    public nuint StructSize = (nuint)sizeof(NativeView);
    public byte* Data;
    public long Width;
    public long Height;
    public long Pitch;
    public byte* Format;
    public byte* Type;
    public int Channels;
    public int Planar;
    public byte* Alpha;
    public MemoryKind Memory;
    public int HasNodata;
    public double Nodata;
    public double White;
    public byte* Matrix;
    public byte* Range;
    public byte* Chroma;
    public fixed long PlaneData[2];
    public fixed long PlanePitch[2];
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct NativeTiming()
{
    public nuint StructSize = (nuint)sizeof(NativeTiming);
    public double UploadMilliseconds;
    public double ComputeMilliseconds;
    public double DownloadMilliseconds;
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct NativeRunOptions()
{
    public nuint StructSize = (nuint)sizeof(NativeRunOptions);
    public byte* Device;
    public void* Stream;
    public NativeTiming* Timing;
    public long Threads;
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct NativeTotals()
{
    public nuint StructSize = (nuint)sizeof(NativeTotals);
    public nuint Files;
    public nuint Images;
    public nuint Failed;
    public nuint Skipped;
    public long Pixels;
    public double Seconds;
    public byte* Device;
    public byte* Notes;
    public byte* PassedOver;
}

[StructLayout(LayoutKind.Sequential)]
internal unsafe struct NativeFileResult()
{
    public nuint StructSize = (nuint)sizeof(NativeFileResult);
    public byte* Input;
    public byte* Output;
    public byte* Status;
    public byte* Error;
    public byte* Warnings;
}
