namespace Pixweld;

/// <summary>How long the stages of a call took.</summary>
/// <param name="Upload">To the GPU; zero on the CPU.</param>
/// <param name="Kernel">The steps themselves, on either device.</param>
/// <param name="Download">From the GPU; zero on the CPU.</param>
public readonly record struct Timing(TimeSpan Upload, TimeSpan Kernel, TimeSpan Download);
