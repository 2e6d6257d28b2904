using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Pixweld.Interop;

/// <summary>Strings on their way to and from C.</summary>
internal static unsafe class Text
{
    /// <summary>Room for the name of any format or device.</summary>
    public const int NameSize = 64;

    public static string Read(byte* text) => Marshal.PtrToStringUTF8((nint)text) ?? "";

    public static string[] ReadLines(byte* text) =>
        Read(text).Split('\n', StringSplitOptions.RemoveEmptyEntries);

    /// <summary>C would stop at a NUL, and so act on another text than the one that was given.</summary>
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

    /// <summary>Writes into <see cref="NameSize"/> bytes of stack, which spares an allocation.</summary>
    public static byte* Name(string name, byte* room, string parameter)
    {
        var bytes = new Span<byte>(room, NameSize - 1);
        if (!Encoding.UTF8.TryGetBytes(Checked(name, parameter), bytes, out int size))
            throw new ArgumentException($"no {parameter} has so long a name", parameter);
        room[size] = 0;
        return room;
    }

    /// <summary>Only for a u8 literal, which never moves and is followed by a NUL.</summary>
    public static byte* Literal(ReadOnlySpan<byte> literal) =>
        (byte*)Unsafe.AsPointer(ref MemoryMarshal.GetReference(literal));
}
