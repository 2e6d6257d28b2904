using System.Diagnostics;

namespace Pixweld.Tests;

/// <summary>Runs the pixweld command, whose CPU output is the reference, with a temporary folder.</summary>
internal sealed class Command(string program) : IDisposable
{
    private readonly DirectoryInfo folder = Directory.CreateTempSubdirectory("pixweld-");

    public string PathOf(string name) => Path.Join(folder.FullName, name);

    public string Run(params string[] arguments)
    {
        var start = new ProcessStartInfo(program, arguments) { RedirectStandardOutput = true };
        using Process process = Process.Start(start)!;
        string output = process.StandardOutput.ReadToEnd();
        process.WaitForExit();
        if (process.ExitCode != 0) throw new IOException($"pixweld {string.Join(' ', arguments)} failed");
        return output;
    }

    /// <summary>
    /// The command's result without padding, in the input's format unless the options name another.
    /// </summary>
    public byte[] Result(string steps, byte[] pixels, ImageLayout layout, params string[] options)
    {
        File.WriteAllBytes(PathOf("in.raw"), pixels);
        Run([
            "run", steps, PathOf("in.raw"), "--raw", $"{layout.Format}:{layout.Width}x{layout.Height}",
            "-o", PathOf("out.raw"), "--device", "cpu", "--quiet",
            .. options.Contains("--raw-out") ? options : [.. options, "--raw-out", layout.Format],
        ]);
        return File.ReadAllBytes(PathOf("out.raw"));
    }

    public void Dispose() => folder.Delete(recursive: true);
}
