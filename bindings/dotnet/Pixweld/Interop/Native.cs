using System.Runtime.InteropServices;

[assembly: System.Runtime.CompilerServices.DisableRuntimeMarshalling]

namespace Pixweld.Interop;

/// <summary>The functions of pixweld/pixweld.h, which documents them.</summary>
internal static unsafe partial class Native
{
    private const string Library = "pixweld";

    [LibraryImport(Library, EntryPoint = "pixweld_last_error")]
    public static partial byte* LastError();

    [LibraryImport(Library, EntryPoint = "pixweld_version")]
    public static partial byte* Version();

    [LibraryImport(Library, EntryPoint = "pixweld_gpu_name")]
    public static partial Status GpuName(int gpu, out byte* name);

    [LibraryImport(Library, EntryPoint = "pixweld_release_gpu_memory")]
    public static partial Status ReleaseGpuMemory();

    [LibraryImport(Library, EntryPoint = "pixweld_view_bytes")]
    public static partial Status ViewBytes(in NativeView view, out nuint bytes);

    [LibraryImport(Library, EntryPoint = "pixweld_buffer_create")]
    public static partial Status BufferCreate(
        nuint bytes, MemoryKind memory, int gpu, out BufferHandle buffer, out byte* data);

    [LibraryImport(Library, EntryPoint = "pixweld_buffer_destroy")]
    public static partial Status BufferDestroy(nint buffer);

    [LibraryImport(
        Library, EntryPoint = "pixweld_pipeline_create", StringMarshalling = StringMarshalling.Utf8)]
    public static partial Status PipelineCreate(string text, out PipelineHandle pipeline);

    [LibraryImport(Library, EntryPoint = "pixweld_pipeline_destroy")]
    public static partial Status PipelineDestroy(nint pipeline);

    [LibraryImport(Library, EntryPoint = "pixweld_pipeline_text")]
    public static partial Status PipelineText(nint pipeline, out byte* text);

    [LibraryImport(Library, EntryPoint = "pixweld_pipeline_output")]
    public static partial Status PipelineOutput(nint pipeline, in NativeView input, ref NativeView output);

    [LibraryImport(Library, EntryPoint = "pixweld_pipeline_output_size")]
    public static partial Status PipelineOutputSize(
        nint pipeline, in NativeView input, byte* format, out long width, out long height);

    [LibraryImport(Library, EntryPoint = "pixweld_pipeline_run")]
    public static partial Status PipelineRun(
        nint pipeline, in NativeView inputs, in NativeView outputs, nuint count, in NativeRunOptions options);

    [LibraryImport(
        Library, EntryPoint = "pixweld_pipeline_run_files", StringMarshalling = StringMarshalling.Utf8)]
    public static partial Status PipelineRunFiles(
        nint pipeline, string?[] inputs, string? output, string?[] options, out ReportHandle report);

    [LibraryImport(Library, EntryPoint = "pixweld_report_destroy")]
    public static partial Status ReportDestroy(nint report);

    [LibraryImport(Library, EntryPoint = "pixweld_report_totals")]
    public static partial Status ReportTotals(ReportHandle report, ref NativeTotals totals);

    [LibraryImport(Library, EntryPoint = "pixweld_report_file")]
    public static partial Status ReportFile(ReportHandle report, nuint index, ref NativeFileResult file);
}
