namespace Pixweld;

/// <summary>How a YUV format is turned into RGB.</summary>
public enum YuvMatrix
{
    /// <summary>That of high-definition video.</summary>
    Bt709,

    /// <summary>That of standard-definition video and JPEG.</summary>
    Bt601,

    /// <summary>That of ultra-high-definition video, with non-constant luminance.</summary>
    Bt2020,
}

/// <summary>The codes that a YUV format uses.</summary>
public enum YuvRange
{
    /// <summary>At 8 bits, black is 16 and white is 235.</summary>
    Limited,

    /// <summary>All of them.</summary>
    Full,
}
