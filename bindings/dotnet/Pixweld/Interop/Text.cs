using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Pixweld.Interop;

/// <summary>Converts strings to and from C.</summary>
internal static unsafe class Text
{
    /// <summary>The size of a buffer that holds the name of any format or device.</summary>
    public const int NameSize = 64;

    public static string Read(byte* text) => Marshal.PtrToStringUTF8((nint)text) ?? "";

    public static string[] ReadLines(byte* text) =>
        Read(text).Split('\n', StringSplitOptions.RemoveEmptyEntries);

    /// <summary>Rejects a string with a NUL, at which C would silently cut it short.</summary>
    public static string Checked(string text, string parameter)
    {
        ArgumentNullException.ThrowIfNull(text, parameter);
        if (text.Contains('\0')) throw new ArgumentException("the text has a NUL character", parameter);
        return text;
    }

    public static string?[] EndedWithNull(IEnumerable<string> texts, string parameter)
    {
        ArgumentNullException.ThrowIfNull(texts, parameter);
        return [.. texts.Select(text => Checked(text, parameter)), null];
    }

    /// <summary>
    /// Encodes a name into a stack buffer of <see cref="NameSize"/> bytes, to avoid an allocation.
    /// </summary>
    public static byte* Name(string name, byte* room, string parameter)
    {
        var bytes = new Span<byte>(room, NameSize - 1);
        if (!Encoding.UTF8.TryGetBytes(Checked(name, parameter), bytes, out int size))
            throw new ArgumentException($"no {parameter} has so long a name", parameter);
        room[size] = 0;
        return room;
    }

    /// <summary>
    /// The address of a u8 literal. Only a literal will do: it never moves, and a NUL follows it.
    /// </summary>
    public static byte* Literal(ReadOnlySpan<byte> literal) =>
        (byte*)Unsafe.AsPointer(ref MemoryMarshal.GetReference(literal));
}
