namespace Pixweld;

/// <summary>The matrix that converts between YUV and RGB.</summary>
public enum YuvMatrix
{
    /// <summary>BT.709, used by high-definition video.</summary>
    Bt709,

    /// <summary>BT.601, used by standard-definition video and JPEG.</summary>
    Bt601,

    /// <summary>BT.2020 with non-constant luminance, used by ultra-high-definition video.</summary>
    Bt2020,
}

/// <summary>The range of code values that a YUV format uses.</summary>
public enum YuvRange
{
    /// <summary>At 8 bits, black is 16 and white is 235.</summary>
    Limited,

    /// <summary>Every code value: at 8 bits, black is 0 and white is 255.</summary>
    Full,
}
