namespace Pixweld;

/// <summary>There is no usable GPU, or the GPU failed.</summary>
/// <param name="message">The reason.</param>
public sealed class GpuException(string message) : Exception(message);
