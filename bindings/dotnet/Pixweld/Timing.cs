namespace Pixweld;

/// <summary>How long the stages of a call took.</summary>
/// <param name="Upload">Copying the input to the GPU; zero on the CPU.</param>
/// <param name="Kernel">Running the steps, on either device.</param>
/// <param name="Download">Copying the result from the GPU; zero on the CPU.</param>
public readonly record struct Timing(TimeSpan Upload, TimeSpan Kernel, TimeSpan Download);
