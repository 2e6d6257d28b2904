using System.Globalization;
using Pixweld.Interop;

namespace Pixweld;

/// <summary>The outcome of <see cref="Pipeline.RunFiles"/>.</summary>
public sealed class FileReport
{
    internal unsafe FileReport(ReportHandle report)
    {
        var totals = new NativeTotals();
        Native.ReportTotals(report, ref totals).ThrowIfFailed();
        Files = [.. Enumerable.Range(0, (int)totals.Files).Select(index => new FileResult(report, index))];
        Failed = (int)totals.Failed;
        Device = Text.Read(totals.Device);
        Notes = Text.ReadLines(totals.Notes);
        PassedOver = Text.ReadLines(totals.PassedOver)
            .Select(line => line.Split(' ', 2))
            .ToDictionary(words => words[1], words => int.Parse(words[0], CultureInfo.InvariantCulture));
    }

    /// <summary>The outcome for each file, whether it was written, failed or was skipped.</summary>
    public IReadOnlyList<FileResult> Files { get; }

    /// <summary>The number of files that failed.</summary>
    public int Failed { get; }

    /// <summary>The devices that did the work, in words.</summary>
    public string Device { get; }

    /// <summary>Remarks on the batch, such as that samples were rescaled.</summary>
    public IReadOnlyList<string> Notes { get; }

    /// <summary>How many folder entries were not read, by kind, such as ".txt" or "subfolder".</summary>
    public IReadOnlyDictionary<string, int> PassedOver { get; }
}

/// <summary>The outcome for one input file.</summary>
public sealed class FileResult
{
    internal unsafe FileResult(ReportHandle report, int index)
    {
        var file = new NativeFileResult();
        Native.ReportFile(report, (nuint)index, ref file).ThrowIfFailed();
        string status = Text.Read(file.Status);
        Input = Text.Read(file.Input);
        Output = Text.Read(file.Output);
        Error = status == "failed" ? Text.Read(file.Error) : null;
        Skipped = status == "skipped";
        Warnings = Text.ReadLines(file.Warnings);
    }

    /// <summary>The path that was read.</summary>
    public string Input { get; }

    /// <summary>The path that was written, or would have been.</summary>
    public string Output { get; }

    /// <summary>Why the file failed, or null if it did not.</summary>
    public string? Error { get; }

    /// <summary>Whether the option "skip-existing" left its output as it was.</summary>
    public bool Skipped { get; }

    /// <summary>Warnings about this file, such as that some metadata could not be kept.</summary>
    public IReadOnlyList<string> Warnings { get; }
}
