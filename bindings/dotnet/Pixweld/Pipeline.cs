using Pixweld.Interop;

namespace Pixweld;

/// <summary>
/// A sequence of steps to run on images. It caches its plans and kernels, so keep it. Any number of threads
/// may run it at once.
/// </summary>
public sealed unsafe class Pipeline : IDisposable
{
    private readonly PipelineHandle handle;
    private readonly string description;

    /// <summary>Parses steps such as "median(3) | exposure(1.5)". The empty text only converts.</summary>
    /// <exception cref="FormatException">The text has a mistake, which the message points at.</exception>
    public Pipeline(string steps)
    {
        Native.PipelineCreate(Text.Checked(steps, nameof(steps)), out handle).ThrowIfFailed();
        using EngineHandle.Lease pipeline = handle.Hold();
        Native.PipelineText(pipeline.Value, out byte* text).ThrowIfFailed();
        description = Text.Read(text);
    }

    /// <summary>The size that the output must have.</summary>
    /// <exception cref="ArgumentException">The steps do not suit such an input.</exception>
    public (int Width, int Height) GetOutputSize(ImageLayout input)
    {
        using EngineHandle.Lease pipeline = handle.Hold();
        byte* format = stackalloc byte[Text.NameSize];
        var output = new NativeView();
        Native.PipelineOutput(pipeline.Value, input.ToNative(format), ref output).ThrowIfFailed();
        return checked(((int)output.Width, (int)output.Height));
    }

    /// <summary>
    /// The size of the result in another format. Where either format has subsampled chroma, a side that
    /// <c>resize</c> derives is the nearest even number.
    /// </summary>
    /// <exception cref="ArgumentException">The steps do not suit such an input.</exception>
    public (int Width, int Height) GetOutputSize(ImageLayout input, string outputFormat)
    {
        using EngineHandle.Lease pipeline = handle.Hold();
        byte* format = stackalloc byte[Text.NameSize];
        byte* room = stackalloc byte[Text.NameSize];
        byte* name = Text.Name(outputFormat, room, nameof(outputFormat));
        NativeView source = input.ToNative(format);
        Native.PipelineOutputSize(pipeline.Value, source, name, out long width, out long height)
            .ThrowIfFailed();
        return checked(((int)width, (int)height));
    }

    /// <summary>Runs the steps, and converts the result to the format of the output.</summary>
    /// <param name="input">An image span or a <see cref="PageLockedImage"/>.</param>
    /// <param name="output">It may be exactly the input's pixels. Any other overlap is refused.</param>
    /// <param name="device">"auto", "cpu", "gpu" or "gpu:N". It never changes a byte of the output.</param>
    /// <param name="threads">0 for as many as the process has cores available.</param>
    /// <exception cref="ArgumentException">The request is invalid. Nothing was written.</exception>
    /// <exception cref="GpuException">The GPU that was named is not usable, or it failed.</exception>
    public void Run(ReadOnlyImageSpan input, ImageSpan output, string device = "auto", int threads = 0) =>
        Run(input, output, device, threads, null);

    /// <summary>
    /// Runs the steps and times each stage. The stages then do not overlap, so this is slower.
    /// </summary>
    /// <inheritdoc cref="Run(ReadOnlyImageSpan, ImageSpan, string, int)"/>
    public Timing RunTimed(ReadOnlyImageSpan input, ImageSpan output, string device = "auto", int threads = 0)
    {
        var timing = new NativeTiming();
        Run(input, output, device, threads, &timing);
        return new(
            TimeSpan.FromMilliseconds(timing.UploadMilliseconds),
            TimeSpan.FromMilliseconds(timing.ComputeMilliseconds),
            TimeSpan.FromMilliseconds(timing.DownloadMilliseconds));
    }

    /// <summary>
    /// Runs the steps on files, as <c>pixweld run</c> does. A file that fails is recorded in the report, and
    /// throws nothing.
    /// </summary>
    /// <param name="inputs">Files and folders.</param>
    /// <param name="output">A file or a folder. With the option "in-place" it may be null.</param>
    /// <param name="options">
    /// The command's options without the leading dashes, such as "suffix=_bright" or "recursive".
    /// </param>
    /// <exception cref="ArgumentException">The request is invalid. Nothing was written.</exception>
    public FileReport RunFiles(IEnumerable<string> inputs, string? output, params IEnumerable<string> options)
    {
        using EngineHandle.Lease pipeline = handle.Hold();
        Status status = Native.PipelineRunFiles(
            pipeline.Value,
            Text.EndedWithNull(inputs, nameof(inputs)),
            output is null ? null : Text.Checked(output, nameof(output)),
            Text.EndedWithNull(options, nameof(options)),
            out ReportHandle report);
        using (report)
        {
            if (report.IsInvalid) status.ThrowIfFailed();
            return new FileReport(report);
        }
    }

    /// <summary>The steps, with every default spelled out.</summary>
    public override string ToString() => description;

    /// <summary>
    /// Frees the pipeline. Running calls finish, and later ones throw <see cref="ObjectDisposedException"/>.
    /// </summary>
    public void Dispose() => handle.Dispose();

    private void Run(
        ReadOnlyImageSpan input, ReadOnlyImageSpan output, string device, int threads, NativeTiming* timing)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(threads);
        using EngineHandle.Lease pipeline = handle.Hold();
        using EngineHandle.Lease inputOwner = input.HoldOwner();
        using EngineHandle.Lease outputOwner = output.HoldOwner();
        byte* inputFormat = stackalloc byte[Text.NameSize];
        byte* outputFormat = stackalloc byte[Text.NameSize];
        byte* deviceName = stackalloc byte[Text.NameSize];
        var options = new NativeRunOptions
        {
            Device = Text.Name(device, deviceName, nameof(device)),
            Timing = timing,
            Threads = threads,
        };
        fixed (byte* inputTop = input, outputTop = output)
        {
            NativeView source = input.ToNative(inputTop, inputFormat);
            NativeView target = output.ToNative(outputTop, outputFormat);
            Native.PipelineRun(pipeline.Value, source, target, 1, options).ThrowIfFailed();
        }
    }
}
